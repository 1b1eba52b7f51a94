// A chunk of its own, loaded on demand.
export default () => <p>The last part of the ledger came in a chunk of its own.</p>;
