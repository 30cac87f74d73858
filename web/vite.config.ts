import { defineConfig } from "vite";

export default defineConfig({
  build: {
    target: "es2023",
    cssTarget: ["chrome120", "firefox135", "safari18.4"],
    // The Content-Security-Policy allows no `data:` address.
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    license: { fileName: "assets/licences.txt" },
    reportCompressedSize: false,
    chunkSizeWarningLimit: 1200,
    // Libraries say "use client" for servers that render React, and this is none.
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
  // `npm start` shows the sources as they change, against a running `colonnade serve`.
  server: { proxy: { "/api/": { target: process.env.COLONNADE_URL ?? "http://127.0.0.1:4412" } } },
});
