"""Consultations through the dispatcher, as piped lines and as answer files."""

import random
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import TRIAGE, as_csv, example, random_answers, random_tree, write

from expert_shell.lines.registry import COMMANDS
from knowledge import consult, save


@pytest.fixture
def result(shell):
    """The JSON for one consultation."""

    def run(source, typed):
        done = shell("consult", source, "--json", typed=typed)
        assert done.status == 0, done.err
        return done.json[-1]

    return run


def test_a_conclusion_with_its_evidence_and_advice(shell):
    done = shell("lenses", typed="norm / why / YES / help / 1 / how / cases / whatif")
    assert (done.status, done.err) == (0, "")
    for words in (
        "Contact lenses I work out 'lenses' from 24 past cases, in at most 4 questions.",
        "(normal)",
        "tearRate is normal, which leaves 12 cases.",
        "no leads to soft (5) or no lenses (1)",
        "minus sign is for short sight",
        "Conclusion: hard (3 of 3 matching cases) Ask your optician to fit hard lenses.",
        "Rule 6: if tearRate is normal leaves 12 cases",
        "20 presbyopic myope yes normal hard",
        "no lenses if tearRate is reduced",
    ):
        assert words in " ".join(done.out.split())


def test_a_wrong_answer_gets_the_choices_and_the_question_again(shell):
    done = shell("lenses", typed="redcued / reduced")
    assert "line 1: 'redcued' is not a value of tearRate. Did you mean 'reduced'?" in done.err
    assert (done.status, done.out.count("Is your tear"), "Conclusion" in done.out) == (2, 2, True)


def test_change_keeps_other_answers_and_ignores_those_off_the_path(result):
    assert result("lenses", "2 / no / presbyopic / myope / change age / young")["shares"] == {
        "soft": 1
    }
    assert (
        result("lenses", "2 / no / presbyopic / myope / change astigmatic = yes")["conclusion"]
        == "hard"
    )
    assert result("lenses", "2 / no / young / change age / back")["conclusion"] == "soft"


def test_whatif_asks_what_it_needs_and_loses_nothing(shell, result):
    typed = "2 / yes / myope / whatif prescript = hyper / pre"
    assert "It would be: no lenses" in shell("lenses", typed=typed).out
    assert result("lenses", typed) == result("lenses", "2 / yes / myope")


def test_enter_repeats_only_where_the_question_shows_it(shell):
    out = shell("lenses", typed="2 / yes / myope / again /  /  / hyper /  / young").out
    assert (out.count("Enter:"), out.count("Conclusion: hard"), out.count("age group")) == (3, 2, 1)
    done = shell("consult", "lenses", "--json", typed="1 / again /  / => no lenses")
    assert (done.status, "An answer is missing: tearRate" in done.err) == (2, True)


@pytest.mark.parametrize("seed", range(6))
def test_back_then_an_answer_equals_that_answer_first(seed, result):
    tree, chance = random_tree(seed), random.Random(seed)
    save(tree, "tree.pkl")
    answers, state, straight, winding = random_answers(tree, chance, 0.2), consult(tree), [], []
    while question := state.question:
        straight.append(str(answers[question.name] or "?"))
        slip = question.span[0] if question.is_number else chance.choice(question.values)
        winding += [str(slip), "back", straight[-1]]
        state = state.answer(question.name, answers[question.name])
        if question.is_number and straight[-1] != "?":  # Confirm it, in case it is far out.
            straight[-1] = winding[-1] = f"{question.name} = {straight[-1]}"
    assert result("tree.pkl", " / ".join(winding)) == result("tree.pkl", " / ".join(straight))


def test_values_that_are_also_commands_or_numerals(result, shell):
    values = ["back", "why", "help", "quit", "2", "1", "back pain", "#1", "x = y"]
    write(as_csv([["where", "o"], *([value, f"o{n}"] for n, value in enumerate(values))]))
    for n, value in enumerate(values):
        assert result("table.csv", value)["conclusion"] == f"o{n}"
    assert result("table.csv", "back / /back / BACK P")["conclusion"] == "o6"
    assert "leads to o0" in shell("table.csv", typed="/why").out


def test_a_far_out_number_is_queried(shell, result):
    assert "1950 mm is unusual for flipper_length_mm" in shell("penguins", typed="1950").out
    assert result("penguins", "1950 / 195 / 39")["conclusion"] == "Adelie"
    assert result("penguins", "1950 / yes / Biscoe")["conclusion"] == "Gentoo"
    assert (
        "unusual"
        in shell("consult", "penguins", "--json", typed="flipper_length_mm = 1950 / Biscoe").err
    )


def test_a_decision_table(result):
    write(TRIAGE)
    endings = [
        result("table.csv", typed)["conclusion"]
        for typed in ("y", "n / y", "n / n / yes", "n / n / no")
    ]
    assert endings == ["emergency", "doctor", "nurse", "home"]


class TestAnswerFiles:
    def replay(self, shell, text, *options, encoding="utf-8"):
        return shell("consult", "lenses", "--answers", write(text, "a.txt", encoding), *options)

    def test_all_rows_by_name(self, shell):
        table, _ = example("lenses")
        parts = [
            "".join(f"{n} = {v}\r\n" for n, v in table.answers(c).items())
            + f"=> {table.outcome_of(c)}\r\n"
            for c in range(24)
        ]
        done = self.replay(
            shell, "# all\r\n" + "---\r\n".join(parts) + "---\r\n", "--json", encoding="utf-16"
        )
        assert (done.status, len(done.json), sum(len(each["asked"]) for each in done.json)) == (
            0,
            24,
            53,
        )

    def test_a_failed_expectation_shows_the_path_and_the_rest_still_run(self, shell):
        done = self.replay(shell, "normal\nno\nyoung\n=> hard\n---\n?\n?\n=> undecided\n")
        assert (done.status, done.out.splitlines()[-1]) == (
            1,
            "2 consultations; 1 of 2 expectations met.",
        )
        assert "a.txt, line 4: Expected hard, got soft." in done.err
        assert "tearRate is normal, astigmatic is no and age is young" in done.err

    @pytest.mark.parametrize(
        ("text", "message"),
        [
            ("normal\n=> soft", "line 2: An answer is missing: astigmatic"),
            ("\nnormal\n", "line 2: An answer is missing"),
            (
                "tearrat = normal",
                "line 1: There is no attribute 'tearrat'. Did you mean 'tearRate'?",
            ),
            ("age = ancient", "line 1: 'ancient' is not a value of age"),
            ("age = 2", "line 1: '2' is not a value of age"),
            ("reduced\nquit", "line 2: An answer file cannot quit"),
            ("reduced\nconsult", "line 2: An answer file is for one tree"),
            ("tearrat=normal", "line 1: There is no attribute 'tearrat'"),
            ("reduced\nyes", "line 2: 'yes' is not a command, and no question"),
            ("reduced\n=> sofr", "line 2: There is no outcome 'sofr'"),
        ],
    )
    def test_errors_name_their_line(self, shell, text, message):
        done = self.replay(shell, f"{text}\n---\nreduced", "--json")
        assert (done.status, len(done.json), done.err.count("\n")) == (2, 1, 1)
        assert f"a.txt, {message}" in done.err

    def test_record_makes_a_regression_test(self, shell):
        typed = "2 / yes / myope / record log.txt / again"
        typed += " / 2 / no / young:0.6, pre:0.4 / record log.txt"
        assert shell("lenses", typed=typed).status == 0
        assert "2 of 2 expectations met" in shell("consult", "lenses", "--answers", "log.txt").out

    def test_the_summary_counts_errors(self, shell):
        done = self.replay(shell, "normal\n=> soft\n---\nreduced\n=> no lenses\n")
        assert done.out.endswith("2 consultations, 1 with an error; 1 of 1 expectation met.\n")

    def test_a_replay_does_not_repeat_the_conclusion_in_hand(self, shell):
        write("normal\nno\nyoung\n", "a.txt")
        out = shell("lenses", typed="reduced / consult --answers a.txt").out
        assert out.count("Conclusion: no lenses") == 1

    def test_record_keeps_that_it_was_undecided(self, shell):
        shell("lenses", typed="? / ? / ? / ? / record log.txt")
        assert Path("log.txt").read_text().endswith("=> no lenses\n=> undecided\n")

    def test_record_leaves_other_files_alone(self, shell):
        for text in ("# notes\nbuy milk\n", "a,o\nx,<=5\n", 'title = "x"\n'):
            path = write(text, "other.txt")
            assert "not an answer file" in shell("lenses", typed="1 / record other.txt").err
            assert path.read_text() == text
        write("reduced", "bare.txt")
        shell("lenses", typed="1 / record bare.txt")
        assert Path("bare.txt").read_text() == "reduced\n---\ntearRate = reduced\n=> no lenses\n"

    @pytest.mark.parametrize(
        "name", ["lenses", "fish", "weather", "soybean", "penguins", "pump", "trees", "repairs"]
    )
    def test_each_example_comes_with_one_that_passes(self, shell, name):
        assert shell("examples", name, "-o", "mine").status == 0
        [table] = [
            path for path in Path("mine").glob(f"{name}.*") if path.suffix in (".csv", ".txt")
        ]
        done = shell("consult", table, "--answers", f"mine/{name}.answers", "--json")
        assert (done.status, len(done.json) > 1) == (0, True)
        assert shell("examples", name, "-o", "mine").status == 2


WORDS = st.sampled_from(
    [
        *sorted({*COMMANDS} - {"plot", "evaluate", "examples"}),
        "normal",
        "1",
        "2",
        "?",
        "age",
        "=",
        "=>",
        "young",
        "or",
        "soft",
        "---",
        "#",
        '"',
        "-o",
        "x.pkl",
        "--json",
        "--method",
        "--max-depth",
        "fish",
        "\0",
        "/",
        "~x",
        "young:1",
        "lenses.txt",
        "\x1b[2J",
        "é" * 300,
    ]
)


@settings(max_examples=150)
@given(st.lists(st.lists(WORDS, min_size=1, max_size=3).map(" ".join), max_size=12), st.booleans())
def test_any_lines_get_a_reply_or_a_clear_error(shell, lines, as_answers):
    shell("examples", "lenses")
    done = shell("consult", "lenses.txt", *["--json"] * as_answers, typed="\n".join(lines))
    assert done.status in (0, 1) or done.err.count("standard input, line") > 0
    assert "\x1b" not in done.out + done.err


class TestExplainingAfterDontKnow:
    def said(self, shell, typed):
        return " ".join(shell("lenses", typed=typed).out.split())

    def test_why_names_the_way_on_which_the_question_matters(self, shell):
        said = self.said(shell, "? / why / quit")
        assert "This matters most where tearRate is normal (50% likely)." in said

    def test_how_lists_each_rule_that_fits_with_its_weight(self, shell):
        said = self.said(shell, "? / yes / myope / how")
        assert "50% rule 1: tearRate is reduced, so no lenses (12 of 12 cases)" in said
        assert "50% rule 6: tearRate is normal, astigmatic is yes and prescript is short" in said


def test_an_example_is_not_run_as_a_script(shell):
    assert "use consult fish" in shell("run", "fish").err
