// One Vue application for each way of arriving late. The root element's data-app names the one to show.
import { createApp, defineAsyncComponent, defineCustomElement, onMounted, ref } from "vue/dist/vue.esm-bundler.js";

const load = (path) => fetch(path).then((response) => response.text());

const Faded = {
  setup() {
    const html = ref();
    onMounted(async () => (html.value = await load("data")));
    return { html };
  },
  template: `<Transition mode="out-in"><div v-if="html" v-html="html" /><p v-else>Fetching the ledger</p></Transition>`,
};

const Suspended = {
  components: {
    Ledger: { setup: async () => ({ html: await load("data") }), template: `<div v-html="html" />` },
    Part: defineAsyncComponent(() => import("./vue-part.js")),
  },
  template: `<Suspense><div><Ledger /><Part /></div><template #fallback>Fetching the ledger</template></Suspense>`,
};

const root = document.getElementById("root");
if (root.dataset.app === "Element") {
  customElements.define("x-ledger", defineCustomElement({ ...Faded, template: `${Faded.template}<slot />` }));
  root.innerHTML = "<x-ledger><p>The last part of the ledger came through a slot.</p></x-ledger>";
} else {
  const components = { App: { Faded, Suspended }[root.dataset.app] };
  createApp({ components, template: "<main><h1>Orchard ledger</h1><App /></main>" }).mount(root);
}
