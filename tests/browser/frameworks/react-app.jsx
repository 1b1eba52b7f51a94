// One React application for each way of arriving late. The root element's data-app names the one to show.
import { Suspense, lazy, startTransition, use, useEffect, useState } from "react";
import { createRoot } from "react-dom/client";

const load = (path) => fetch(path).then((response) => response.text());
const Markup = ({ html }) => <div dangerouslySetInnerHTML={{ __html: html }} />;
const Part = lazy(() => import("./react-part.jsx"));

function Effect() {
  const [html, setHtml] = useState();
  useEffect(() => void load("data").then(setHtml), []);
  return html ? <Markup html={html} /> : <p>Fetching the ledger</p>;
}

let request;
const Used = () => <Markup html={use((request ??= load("data")))} />;

const Suspended = () => (
  <Suspense fallback={<div className="skeleton" />}>
    <Used />
    <Suspense fallback={<p>One more thing</p>}>
      <Part />
    </Suspense>
  </Suspense>
);

function SlowRow({ number }) {
  for (const end = performance.now() + 4; performance.now() < end; );
  return <li>Row {number} of the ledger.</li>;
}

function Sliced() {
  const [count, setCount] = useState(0);
  useEffect(() => startTransition(() => setCount(60)), []);
  return (
    <>
      <p>The ledger lists every row that the orchard has.</p>
      <ul>{Array.from({ length: count }, (_, number) => <SlowRow key={number} number={number} />)}</ul>
    </>
  );
}

function Windowed() {
  const [first, setFirst] = useState(0);
  const numbers = Array.from({ length: 14 }, (_, offset) => first + offset).filter((number) => number < 60);
  return (
    <div style={{ height: 400, overflow: "auto" }} onScroll={(event) => setFirst(Math.floor(event.target.scrollTop / 40))}>
      <div style={{ height: 2400, position: "relative" }}>
        {numbers.map((number) => (
          <div key={number} style={{ position: "absolute", top: number * 40, height: 40 }}>
            Row {number} of the ledger.
          </div>
        ))}
      </div>
    </div>
  );
}

const root = document.getElementById("root");
const App = { Effect, Suspended, Sliced, Windowed }[root.dataset.app];
createRoot(root).render(
  <>
    <nav>
      <a href="/">Orchard</a> <a href="/about">About</a>
    </nav>
    <main>
      <h1>Orchard ledger</h1>
      <App />
    </main>
  </>,
);
