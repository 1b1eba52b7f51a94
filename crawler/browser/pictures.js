// Runs in the page's own world where pictures are blocked. The browser then says nothing at all of a picture, and a
// page that keeps its loading screen up until one has come would keep it for good.
(() => {
  const { construct } = Reflect;
  const { Event, queueMicrotask, setTimeout } = window;
  let left = 100; // a slide show asks for the next one each time
  const arrive = (image) => image.dispatchEvent(new Event("load"));
  window.Image = new Proxy(Image, {
    construct(real, args, target) {
      const image = construct(real, args, target === window.Image ? real : target);
      queueMicrotask(() => {
        if (/^http/.test(image.src) && !image.isConnected && left-- > 0) setTimeout(arrive, 0, image);
      });
      return image;
    },
  });
})();
