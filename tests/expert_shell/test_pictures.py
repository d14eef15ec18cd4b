import io
import os
import shutil
import subprocess
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.image import imread
from matplotlib.path import Path as Line
from samples import TRIAGE, example, random_rows, tree_of, write
from terminal import Terminal

from expert_shell.plotting import canvas
from expert_shell.plotting.trees import tree_picture
from knowledge import train
from knowledge.consulting.graph import root_of

LONG = "a label that goes on and on until it has sixty characters: "
CHINESE = "天气状况,气温,活动\n晴朗而且没有风,温暖,去公园散步\n晴朗而且没有风,寒冷,待在家里\n"
CHINESE += "下雨,温暖,看电影\n下雨,寒冷,看电影\n"
TREES = {
    "lenses": lambda: example("lenses")[1],
    "soybean": lambda: train(example("soybean")[0], max_questions=5),
    "whole soybean": lambda: example("soybean")[1],
    **{
        name: lambda name=name: example(name)[1]
        for name in ("penguins", "pump", "trees", "repairs")
    },
    "one leaf": lambda: tree_of("a,o\nx,yes\ny,yes\n"),
    "20 ways": lambda: tree_of([["code", "fix"], *([f"E{n}", f"fix {n}"] for n in range(20))]),
    "500 ways": lambda: tree_of([["code", "fix"], *([f"E{n}", f"fix {n}"] for n in range(500))]),
    "long labels": lambda: tree_of(
        [
            [LONG + "1", "W" * 60, "o"],
            *([LONG + cell for cell in row] for row in ["xpA", "xqB", "ypC", "yqC"]),
        ],
        header=True,
    ),
    "chinese": lambda: tree_of(CHINESE),
    "rules": lambda: tree_of(TRIAGE),
    "large": lambda: tree_of(random_rows(0, rows=3000), method="id3"),
}


@pytest.mark.parametrize("name", TREES)
def test_nothing_overlaps_or_is_clipped(name):
    tree = TREES[name]()
    picture = tree_picture(root_of(tree))
    if picture.font_advice:
        pytest.skip("No Chinese font is installed")
    figure, [axes] = picture.figure, picture.figure.axes
    with picture.lettering.style():
        renderer = FigureCanvasAgg(figure).get_renderer()
        boxes = [
            each.get_window_extent(renderer) for each in axes.patches if each.get_gid() == "box"
        ]
        texts = [(each, each.get_window_extent(renderer)) for each in axes.texts]

    def holds(outer, inner):
        return outer.contains(inner.x0, inner.y0) and outer.contains(inner.x1, inner.y1)

    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert not any(a.overlaps(b) for (_, a), (_, b) in combinations(texts, 2))
    assert all(holds(figure.bbox, extent) for extent in boxes + [extent for _, extent in texts])
    assert all(holds(box, extent) for _, extent in texts for box in boxes if box.overlaps(extent))
    assert min(text.get_fontsize() for text, _ in texts) >= 9
    assert sum(text.get_gid() == "branch" for text, _ in texts) >= len(boxes) - 1
    assert (
        bool(picture.hidden)
        == (len(boxes) < len([*root_of(tree).walk()]))
        == (name in ("large", "20 ways", "500 ways", "soybean", "whole soybean"))
    )
    for arrow in (each for each in axes.patches if hasattr(each, "get_arrowstyle")):
        line = Line(axes.transData.transform(arrow.get_path().vertices[:4]))  # without its head
        assert not any(line.intersects_bbox(box.padded(-5), filled=False) for box in boxes)
    height, width, _ = imread(io.BytesIO(picture.rendered("png"))).shape
    assert width <= 1600 and height <= 1200
    assert width >= 100 * figure.get_figwidth() - 1  # The smallest letters are 12 pixels or more.


def legend(picture):
    return [each.get_text() for each in picture.figure.axes[0].texts if each.get_gid() == "legend"]


@pytest.mark.parametrize("name", ["pump", "trees", "20 ways"])
def test_outcomes_differ_without_colour(name):
    picture = tree_picture(root_of(tree := TREES[name]()), depth=9)
    marks = [(each.get_marker(), each.get_mfc()) for each in picture.figure.axes[0].lines]
    assert len(set(marks)) == len(legend(picture)) == len(tree.outcomes)
    assert {ink for _, ink in marks} <= {"white", "black"}
    assert all(marks.count(mark) > 1 for mark in marks)  # in the legend, and on a leaf


def test_the_legend_has_only_what_is_drawn():
    assert legend(tree_picture(root_of(TREES["pump"]()), depth=1)) == ["Cut the power"]


def test_many_rare_outcomes_share_one_grey_part_of_a_bar():
    rows = [["code", "fix"], *([f"E{n}", f"fix {n}"] for n in range(200) for _ in range(5))]
    picture = tree_picture(root_of(tree_of(rows, method="id3")), depth=0)
    assert legend(picture) == ["other outcomes"]
    pixels = imread(io.BytesIO(picture.rendered("png")))[..., :3]
    is_grey = (abs(pixels * 255 - 0xBB) < 1).all(axis=2)
    assert is_grey.sum(axis=1).max() > 100


def test_a_path_is_drawn_to_its_end():
    tree = TREES["whole soybean"]()
    deepest = max(tree.root.walk(), key=lambda node: node.depth)
    path = [deepest]
    while path[0].parent:
        path.insert(0, path[0].parent)
    patches = tree_picture(tree.root, taken=path).figure.axes[0].patches
    assert sum(each.get_gid() == "box" and each.get_lw() == 1.8 for each in patches) == len(path)


def test_a_depth_shows_more_than_a_screen_holds():
    assert not tree_picture(root_of(TREES["whole soybean"]()), depth=20).hidden


def svg_text(path):
    return [each.text for each in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")]


def test_a_wide_tree_turns():
    width, height = tree_picture(root_of(TREES["20 ways"]())).figure.get_size_inches()
    assert height > 1.5 * width


def test_svg_keeps_awkward_text_as_text(shell):
    write("a,o\n$5_$10,<b>\\x\ny,\x07\ny,\x07\n")
    assert shell("plot", "table.csv", "-o", "t.svg").status == 0
    assert {"$5_$10", "<b>\\x", "\\x07"} <= set(svg_text("t.svg"))


def test_depth_start_and_path(shell):
    out = shell("plot", "lenses", "-o", "t.svg", "--from", "tearRate=normal", "--depth", 1).out
    assert "8 of 8 rules are hidden" in out
    assert {"Where tearRate = normal.", "4 rules hidden"} <= set(svg_text("t.svg"))
    shell("lenses", typed="reduced / plot -o t.svg")
    assert "The black path is the one that the answers took." in svg_text("t.svg")
    assert Path("t.svg").read_text().count("stroke: #1a1a1a") == 4  # two boxes, a line and its head


def test_the_charts(shell):
    shell("gains", "lenses", "--plot", "g.svg")
    assert {"tearRate", "0.549"} <= set(svg_text("g.svg"))
    shell("evaluate", "penguins", "--plot", "c.svg")
    assert {"Gentoo", "actual", "concluded"} <= set(svg_text("c.svg"))
    shell("evaluate", "weather", "--curve", "--plot", "curve.pdf")
    assert Path("curve.pdf").read_bytes().startswith(b"%PDF")


def test_without_a_display_no_earlier_picture_is_overwritten(shell):
    write("mine", "fish.png")
    assert "fish-2.png" in shell("plot", "fish").out
    assert Path("fish.png").read_text() == "mine"


def test_a_missing_font_is_mentioned_once(shell, monkeypatch):
    monkeypatch.setattr(canvas.font_manager, "findSystemFonts", list)
    write("問,o\n甲,乙\n丙,丁\n丙,丁\n")
    done = shell(typed="train table.csv / plot -o a.png / plot -o b.png / save t.pkl")
    assert (done.err.count("\n"), "install Noto Sans CJK" in done.err) == (1, True)


@pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="No Xvfb or xdotool"
)
def test_a_window_leaves_the_prompt_usable():
    pytest.importorskip("tkinter")
    with subprocess.Popen(
        ["Xvfb", "-displayfd", "1", "-nolisten", "tcp"], stdout=subprocess.PIPE
    ) as server:
        try:
            display = ":" + server.stdout.readline().decode().strip()
            with Terminal("lenses", DISPLAY=display) as terminal:
                terminal.type("plot", "in a window of its own")
                terminal.type("reduced", "Conclusion: no lenses")
                search = ["xdotool", "search", "--sync", "--name", "Contact lenses"]
                assert subprocess.check_output(
                    search, env=os.environ | {"DISPLAY": display}, timeout=60
                )
        finally:
            server.terminate()
