// Play, pause, step, reset, speed and seed, by button and by key.

import { byId } from "../ui/dom.js";

const PACES = [1, 3, 10, 30, 100, 300, 1000, 3000, 10000, 30000, 100000];

export function wireTransport(player) {
  const play = () => (player.playing ? player.pause() : player.play());
  const step = () => {
    player.pause();
    player.advance(1);
  };
  const reset = () => {
    player.pause();
    player.restart();
  };
  byId("play").addEventListener("click", play);
  byId("step").addEventListener("click", step);
  byId("reset").addEventListener("click", reset);
  listenForKeys({ p: play, s: step, r: reset });

  const speed = byId("speed");
  speed.max = PACES.length - 1;
  speed.addEventListener("input", () => player.setPace(PACES[speed.value]));
  byId("seed").addEventListener("change", player.restart);

  player.addEventListener("state", () => {
    byId("play").ariaLabel = player.playing ? "Pause" : "Play";
    byId("stage").ariaBusy = String(player.busy);
    speed.value = PACES.indexOf(player.pace);
    speed.ariaValueText = byId("pace").textContent = `${player.pace.toLocaleString("en")}/s`;
  });
}

export const seed = () => Number(byId("seed").value);

function listenForKeys(actions) {
  addEventListener("keydown", (event) => {
    const taken = event.target.closest("select, input[type=number], dialog");
    if (taken || event.ctrlKey || event.metaKey || event.altKey) return;
    actions[event.key.toLowerCase()]?.();
  });
}
