// Show one step of a run at a time, and mark the route up to it on the diagram.
const steps = [...document.querySelectorAll("[data-state]")];
const jumps = [...document.querySelectorAll(".jumps button")];
const [back, forward, place] = ["back", "forward", "place"].map((id) => document.getElementById(id));
let position = 0;

function show(wanted) {
  position = Math.max(0, Math.min(wanted, steps.length - 1));
  for (const shape of document.querySelectorAll(".taken")) shape.classList.remove("taken", "current");
  steps.forEach((step, index) => {
    step.classList.toggle("off", index !== position);
    jumps[index].ariaCurrent = index === position ? "step" : null;
    if (index > position) return;
    document.getElementById(step.dataset.state)?.classList.add("taken");
    const move = `${steps[index - 1]?.dataset.state}--${step.dataset.state}`;
    document.getElementById(move)?.classList.add("taken");
  });
  document.getElementById(steps[position].dataset.state)?.classList.add("current");
  place.textContent = `${place.dataset.unit} ${jumps[position].value} of ${jumps.at(-1).value}`;
  back.disabled = position === 0;
  forward.disabled = position === steps.length - 1;
}

function jump(wanted) {
  show(wanted);
  if (steps[position].getBoundingClientRect().top < 0) steps[position].closest(".columns").scrollIntoView();
}

back.addEventListener("click", () => jump(position - 1));
forward.addEventListener("click", () => jump(position + 1));
jumps.forEach((button, index) => button.addEventListener("click", () => jump(index)));
for (const shape of document.querySelectorAll(".state")) {
  // A tap on a state goes to its next visit, or round to its first.
  const visits = steps.flatMap((step, index) => (step.dataset.state === shape.id ? [index] : []));
  if (visits.length) shape.addEventListener("click", () => jump(visits.find((i) => i > position) ?? visits[0]));
}
document.addEventListener("keydown", (event) => {
  const moves = { ArrowLeft: position - 1, ArrowRight: position + 1, Home: 0, End: steps.length };
  if (event.key in moves && !event.altKey && !event.metaKey) {
    event.preventDefault();
    jump(moves[event.key]);
  }
});
// On paper every step is shown, so the diagram marks the whole route.
let onScreen = 0;
addEventListener("beforeprint", () => {
  onScreen = position;
  show(steps.length);
});
addEventListener("afterprint", () => show(onScreen));
show(0);
