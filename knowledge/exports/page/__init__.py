"""The questionnaire as one offline page: a chat where scripts run, and links where they do not."""

import base64
import hashlib
import json
from dataclasses import replace
from html import escape
from importlib.resources import files

from knowledge.exports.page.facts import facts_of
from knowledge.exports.page.plain import EDITION, PlainPage
from knowledge.exports.page.wording import Wording, language_and_direction
from knowledge.exports.program import SIGNATURE
from knowledge.model.tree import Tree
from knowledge.progress import Progress, unwatched

# These repeat the engine, and touch nothing on the page. Tests hold them to it.
_REASONING = (
    *("learned.js", "rulebook.js", "written.js", "collected.js", "linked.js", "corrected.js"),
    "numbers.js",
)
_DRAWING = (
    *("elements.js", "labels.js", "question.js", "reasons.js", "weighing.js", "result.js"),
    *("visit.js", "chat.js"),
)
_MOST_SHOWN_AT_FIRST = 300_000  # characters of links


def write(tree: Tree, progress: Progress = unwatched) -> str:
    tree = replace(tree, attributes=tree.attributes_to_publish)
    wording, title = Wording(tree), escape(tree.title or tree.target)
    told = {"words": wording.words} | facts_of(tree, wording)
    facts = json.dumps(told, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    facts = facts.replace("<", "\\u003c")
    style, script = _source("page.css"), '"use strict";\n' + _source(*_REASONING, *_DRAWING)
    plain = PlainPage(tree, wording, progress).html()
    texts = {"intro": tree.intro, "caution": tree.notice}
    opening = "".join(f'<p class="{key}">{escape(text)}</p>' for key, text in texts.items() if text)
    edition = hashlib.sha256(f"{title}{opening}{facts}{plain}".encode()).hexdigest()[:8]
    plain = plain.replace(EDITION, edition)
    # A browser that runs scripts skips <noscript> unread, which opens a large page quickly. A small
    # page does without, so that it also works where scripts are on and this one is blocked.
    holder = "noscript" if len(plain) > _MOST_SHOWN_AT_FIRST else "div"
    language, direction = language_and_direction(tree)
    policy = (
        f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; "
        "base-uri 'none'; form-action 'none'"
    )
    return f"""<!DOCTYPE html>
<!-- {SIGNATURE} -->
<html lang="{escape(language)}" dir="{direction}"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<title>{title}</title><style>{style}</style></head>
<body data-edition="{edition}"><header><h1>{title}</h1>{opening}</header>
<main><{holder} id="plain">{plain}</{holder}></main>
<footer><p>{wording.html("private")}</p><p>{wording.html("edition", edition=edition)}</p></footer>
<script type="application/json" id="facts">{facts}</script>
<script>{script}</script>
</body></html>
"""


def _source(*names: str) -> str:
    return "\n".join(files(__name__).joinpath(name).read_text("utf-8") for name in names)


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
