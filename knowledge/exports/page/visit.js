// One person's answers, and how they survive the browser's Back, Forward and Reload.
//
// The address and the history hold no answers, since a page cannot erase those. Each answer adds
// an entry to the history, which holds only its own number. Each entry gone back erases one step,
// so Forward has nothing to bring back, and no step is left at the first entry.

class Visit {
  constructor(edition) {
    // A new edition takes the old one's place, or nothing could erase the old one's answers.
    this.key = `expert-shell ${location.pathname}`;
    this.kept = { edition, entry: 0, steps: [] };
  }

  /** Catch up with the history, wherever the browser has gone in it. Return as `undo` does. */
  resume() {
    this.withStorage(storage => {
      const stored = JSON.parse(storage.getItem(this.key));
      if (stored?.edition === this.kept.edition) this.kept = stored;
    });
    const goneBack = this.kept.entry - this.entry;
    return this.undo(Math.max(goneBack, 0));
  }

  restart() {
    this.kept.steps = [];
    this.save();
  }

  /** Give an answer, or change one. */
  give(attribute, answer, shown) {
    this.kept.steps.push({ attribute, answer, shown, time: Date.now() });
    history.pushState({ entry: this.entry + 1 }, "");
    this.save();
  }

  /** Erase the last steps, and return the earliest of them. */
  undo(count = 1) {
    const [undone] = this.kept.steps.splice(-count, count);
    this.save();
    return undone;
  }

  get entry() {
    return history.state?.entry ?? 0;
  }

  get last() {
    return this.kept.steps.at(-1);
  }

  /** The latest step for each attribute, in the order in which they were first answered. */
  get steps() {
    return new Map(this.kept.steps.map(step => [step.attribute, step]));
  }

  save() {
    this.kept.entry = this.entry;
    this.withStorage(storage => storage.setItem(this.key, JSON.stringify(this.kept)));
  }

  withStorage(use) {
    try {
      use(sessionStorage);
    } catch {
      // Where the browser keeps nothing for a page, the visit lasts until it is reloaded.
    }
  }
}
