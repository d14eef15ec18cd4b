// One person's answers, and how they survive the browser's Back, Forward and Reload.
//
// The address and the history hold no answers, since a page cannot erase those. An entry of the
// history only points into the visit, which is kept for this tab until "Start again" replaces it.

class Visit {
  constructor(edition) {
    this.key = `expert-shell ${edition}`;
    this.kept = null;
    this.resume();
  }

  /** Go to where the history's entry points. An entry of another visit points nowhere. */
  resume() {
    this.withStorage(storage => (this.kept = JSON.parse(storage.getItem(this.key))));
    if (!this.kept || !history.state) this.restart();
    else this.place = history.state.visit === this.kept.id ? history.state.place : null;
  }

  restart() {
    this.kept = { id: Math.random(), steps: [] };
    this.moveTo(null, "replaceState");
  }

  /** Give an answer, or change one. */
  give(attribute, answer, shown) {
    const step = { attribute, answer, shown, time: Date.now(), before: this.place };
    this.moveTo(this.kept.steps.push(step) - 1, "pushState");
  }

  undo() {
    this.moveTo(this.last.before, "pushState");
  }

  get last() {
    return this.kept.steps[this.place];
  }

  /** The latest step for each attribute, in the order in which they were first answered. */
  get steps() {
    const steps = [];
    for (let step = this.last; step; step = this.kept.steps[step.before]) steps.push(step);
    return new Map(steps.reverse().map(step => [step.attribute, step]));
  }

  moveTo(place, how) {
    this.place = place;
    this.withStorage(storage => storage.setItem(this.key, JSON.stringify(this.kept)));
    history[how]({ visit: this.kept.id, place }, "");
  }

  withStorage(use) {
    try {
      use(sessionStorage);
    } catch {
      // Where the browser keeps nothing for a page, the visit lasts until it is reloaded.
    }
  }
}
