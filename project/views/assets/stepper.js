// Show one step of a run at a time, and mark the route up to it on the diagram.
const steps = [...document.querySelectorAll("[data-state]")];
const [back, forward] = document.querySelectorAll("button");
let position = 0;

function show(wanted) {
  position = Math.max(0, Math.min(wanted, steps.length - 1));
  for (const shape of document.querySelectorAll(".taken")) shape.classList.remove("taken", "current");
  steps.forEach((step, index) => {
    step.hidden = index !== position;
    if (index > position) return;
    document.getElementById(step.dataset.state)?.classList.add("taken");
    const move = `${steps[index - 1]?.dataset.state}--${step.dataset.state}`;
    document.getElementById(move)?.classList.add("taken");
  });
  document.getElementById(steps[position].dataset.state)?.classList.add("current");
}

back.addEventListener("click", () => show(position - 1));
forward.addEventListener("click", () => show(position + 1));
document.addEventListener("keydown", (event) => {
  const moves = { ArrowLeft: position - 1, ArrowRight: position + 1, Home: 0, End: steps.length };
  if (event.key in moves && !event.altKey && !event.metaKey) {
    event.preventDefault();
    show(moves[event.key]);
  }
});
show(steps.length);
