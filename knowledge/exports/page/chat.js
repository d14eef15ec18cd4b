// Draws the conversation, and takes what the person does.

const DOUBLE_TAP_MS = 500,
  DOUBLE_TAP_PIXELS = 40;

const visit = new Visit(document.body.dataset.edition);

/** Draw everything afresh. `changing` is an attribute whose question is open again. */
function draw({ changing = null, notice = null, isStopped = false } = {}) {
  const steps = visit.steps;
  const answers = new Map([...steps].map(([attribute, step]) => [attribute, step.answer]));
  const consultation = new Consultation(FACTS, answers),
    asking = changing ?? consultation.question;
  const give = (answer, shown) => {
    visit.give(asking, answer, shown);
    show();
  };
  const uncounted = asking === null ? notCounted(consultation) : [];
  const card =
    asking === null
      ? drawResult(consultation, uncounted)
      : isStopped
        ? drawSoFar(consultation)
        : drawQuestion(FACTS.attributes[asking], give, steps.get(asking));
  const stop = asking !== null && !isStopped && stopButton(consultation);
  const turnsElsewhere = step => {
    if (asking === null && step.attribute === [...steps.keys()].pop()) return false;
    return FACTS.kind === "key"
      ? step.answer === null
      : consultation.untaught.without.includes(step.attribute);
  };
  const turns = [...steps.values()].map(step =>
    step.attribute === changing
      ? element(
          "li.open",
          card,
          element(
            "nav",
            button("minor", say("cancel"), () => show()),
          ),
        )
      : drawTurn(step, turnsElsewhere(step), uncounted.includes(step.attribute)),
  );

  document
    .querySelector("main")
    .replaceChildren(
      element(
        "div.chat",
        notice && element("p.notice", say(notice)),
        asking === null && drawLetterhead(),
        steps.size > 0 && [element("h3.printed", say("answers")), element("ol.turns", turns)],
        changing === null && [card, drawActions(steps.size > 0, asking === null, stop)],
      ),
    );
  return card;
}

/** Draw, and bring the eye and the keyboard to what is new. */
function show(options) {
  const card = draw(options);
  (card.querySelector("form input") ?? card.querySelector("h2")).focus({ preventScroll: true });
  card.nextSibling.scrollIntoView({ block: "nearest" });
  (options?.notice ? card.parentNode : card.firstChild).scrollIntoView({ block: "nearest" });
}

function changeButton(attribute) {
  const change = button("change", say("change"), () => show({ changing: attribute }));
  change.setAttribute("aria-label", `${FACTS.words.change}: ${FACTS.attributes[attribute].prompt}`);
  return change;
}

function drawTurn({ attribute, answer, shown }, turnsElsewhere, isUncounted) {
  const { prompt } = FACTS.attributes[attribute],
    change = changeButton(attribute);
  return element(
    "li",
    element("p.asked", prompt),
    element("div.reply", change, element(answer === null ? "p.given.unknown" : "p.given", shown)),
    turnsElsewhere && element("p.aside", say("another_way")),
    isUncounted && element("p.note.uncounted", say("not_counted")),
  );
}

/** Undoing a change brings the old answer back, so its question opens again to show that. */
function reopened(undone) {
  return visit.steps.has(undone?.attribute) ? undone.attribute : null;
}

function drawActions(isBegun, isOver, stop) {
  const restart = () => {
    visit.restart();
    show();
  };
  return element(
    "nav",
    isBegun && button("minor.back", say("back"), () => show({ changing: reopened(visit.undo()) })),
    stop,
    isOver && button("minor", say("print"), () => print()),
    isBegun && button("minor.again", say("again"), restart),
  );
}

function drawLetterhead() {
  // Swedish dates are those of ISO 8601, which nobody can misread.
  const time = new Date(visit.last?.time ?? Date.now());
  const date = time.toLocaleString("sv", { dateStyle: "short", timeStyle: "short" });
  return element(
    "div.letterhead.printed",
    element("p", say("reference")),
    element("p", say("date"), " ", element("b", element("bdi", date))),
  );
}

/** No address leads into the chat, so any that is given is one that the page does not know. */
function arrive() {
  const notice = location.hash.length > 1 ? "unknown_address" : null;
  if (notice) history.replaceState(null, "", location.href.split("#")[0]);
  const changing = reopened(visit.resume());
  if (visit.last || notice) show({ changing, notice });
  else draw();
}

/** The second tap of a pair would land on something that the person has not seen yet. */
function ignoreDoubleTaps() {
  let first = null;
  addEventListener(
    "click",
    tap => {
      if (!tap.detail || !tap.target.closest("button")) return; // A key is no tap.
      const isSecond =
        first &&
        tap.timeStamp - first.time < DOUBLE_TAP_MS &&
        Math.hypot(tap.clientX - first.x, tap.clientY - first.y) < DOUBLE_TAP_PIXELS;
      if (isSecond) {
        tap.preventDefault();
        tap.stopPropagation();
        document.querySelector("#now").focus({ preventScroll: true });
      } else {
        first = { time: tap.timeStamp, x: tap.clientX, y: tap.clientY };
      }
    },
    { capture: true },
  );
}

history.scrollRestoration = "manual";
ignoreDoubleTaps();
// An open Change stands in for the result, which the record must have.
addEventListener("beforeprint", () => document.querySelector("li.open") && show());
addEventListener("popstate", arrive);
addEventListener("pageshow", event => event.persisted && arrive());
arrive();
