import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  base: "/static/",
  plugins: [react()],
  worker: { format: "es" },
  build: { outDir: "../webapp/static", emptyOutDir: true, chunkSizeWarningLimit: 8000 },
});
