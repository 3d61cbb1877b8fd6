export default {
  build: {
    // Nearly all of it is three.js.
    chunkSizeWarningLimit: 1000,
    rolldownOptions: {
      input: ["index.html", "hosted.html"].map((page) => `${import.meta.dirname}/${page}`),
    },
  },
  worker: { format: "es" },
};
