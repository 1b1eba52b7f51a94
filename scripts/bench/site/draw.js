// Draws the article of a page whose HTML has none.
fetch(`/data${location.pathname}`).then(async (reply) => {
  const { title, paragraphs } = await reply.json();
  const element = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
  document.getElementById("story").append(element("h1", title), ...paragraphs.map((text) => element("p", text)));
});
