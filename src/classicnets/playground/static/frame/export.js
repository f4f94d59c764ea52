// The dialog that gives the Python which repeats a run, and the model file.

import { byId, h } from "../ui/dom.js";
import { request } from "./api.js";

export function offerExport(player) {
  const fetchPart = (part) => request("GET", `runs/${player.run.id}/${part}`);
  const script = byId("script");

  byId("export").addEventListener("click", async () => {
    player.pause();
    await player.settled();
    if (!player.run) return;
    script.textContent = await (await fetchPart("script")).text();
    byId("export-news").textContent = "";
    byId("export-dialog").showModal();
    script.scrollTop = script.scrollHeight; // The data comes first, and the model after it.
  });

  onClick("copy-script", "Copied.", () => navigator.clipboard.writeText(script.textContent));
  onClick("save-script", "Saved.", () => {
    download(new Blob([script.textContent]), `repeat_${player.run.experiment}.py`);
  });
  onClick("save-model", "Saved. Open it with cn.load.", async () => {
    download(await (await fetchPart("model")).blob(), "model.safetensors");
  });
}

function onClick(id, success, action) {
  byId(id).addEventListener("click", async () => {
    try {
      await action();
      byId("export-news").textContent = success;
    } catch (error) {
      byId("export-news").textContent = error.message;
    }
  });
}

function download(blob, name) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}
