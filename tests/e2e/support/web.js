// The dashboard's own modules, for tests without a browser.
import { build } from "esbuild";

/** All that these files of web/ export. They get no labels of metrics or keys. */
export async function importFromWeb(...paths) {
  const { outputFiles } = await build({
    stdin: { contents: paths.map((path) => `export * from "./web/${path}";`).join(""), resolveDir: "." },
    define: { METRICS: "{}", OWN_METRICS: "{}", KEY_LABELS: "{}" },
    bundle: true,
    format: "esm",
    write: false,
  });
  return import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
}
