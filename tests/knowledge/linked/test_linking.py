"""Which tables are linked, how they share their columns, and what is refused."""

import openpyxl
import pytest

from knowledge import InputError, classify, consult, load, read_table, save, train
from knowledge.consulting.result import result_of


@pytest.fixture
def book(tmp_path):
    """Write sheets such as "a,b / 1,2" as a workbook, and return its tree."""

    def tree_of(profile="", options={}, **sheets):  # noqa: B006
        workbook = openpyxl.Workbook()
        workbook.remove(workbook.active)
        for name, text in sheets.items():
            sheet = workbook.create_sheet(name)
            for line in text.split(" / "):
                sheet.append(line.split(","))
        workbook.save(tmp_path / "book.xlsx")
        (tmp_path / "book.toml").write_text(profile)
        return train(read_table(tmp_path / "book.xlsx", **options))

    return tree_of


def firm(tree, **answers):
    consultation = consult(tree, answers)
    return consultation.conclusion if consultation.decided else None


def titles(tree):
    return [each.title for each in tree.tables]


RISK = "age,risk / < 60,low / >= 60,high"
DECISION = "risk,owner,action / high,*,refer / *,no,refer / otherwise,,accept"
SIGNS = "sign,points / cough,1 / fever,2 / rash,5"
BANDS = "points,action / 0-2,wait / 3-4,phone / 5+,go in"
SCORECARD = '[sheets.Signs]\nlayout = "scorecard"\n'


def test_it_starts_in_the_table_that_uses_the_first(book):
    assert titles(book(Risk=RISK, Notes="see us", Decision=DECISION)) == ["Decision", "Risk"]


def test_sheet_starts_elsewhere(book):
    tree = book(options={"sheet": "Risk"}, Decision=DECISION, Risk=RISK)
    assert firm(tree, age=70) == "high"


def test_sheets_that_do_not_refer_to_each_other_are_not_linked(book):
    tree = book(Rules="pain,action / yes,Go to hospital / otherwise,rest", Other=RISK)
    assert firm(tree, pain="yes") == "Go to hospital"


def test_a_log_is_not_made_rules_by_a_sheet_that_looks_one_of_its_columns_up(book):
    log = " / ".join(["risk,owner,paid", *["high,no,no", "low,yes,yes", "high,no,yes"] * 9])
    assert book(Log=log, Risk=RISK).kind == "records"


def test_a_sheet_of_choices_for_menus_works_nothing_out(book):
    tree = book(Decision=DECISION, Lists="owner,risk / yes,high / no,low")
    assert firm(tree, owner="yes", risk="low") == "accept"
    assert consult(tree, {"owner": "yes"}).question.name == "risk"


def test_a_short_table_with_a_range_is_rules(book):
    ear = "pus,age,action / yes,,GP / no,<2,GP / no,>=2,chemist"
    tree = book(Start="pain,action / yes,go to Ear / *,rest", Ear=ear)
    assert [each.kind for each in tree.tables] == ["rules", "rules"]


def test_bands_conclude_all_their_other_columns(book):
    bands = "points,level,response / 0-2,low,wait / 3+,high,go in"
    consultation = consult(book(SCORECARD, Signs=SIGNS, Bands=bands), {"rash": "yes"})
    assert (consultation.conclusion, consultation.details) == ("high", {"response": "go in"})


def test_a_sum_never_asks_for_the_names_of_its_rows(book):
    fees = "fee,kg,fragile,price / Base,*,*,5 / Heavy,>30,*,7.5 / Glass,*,yes,2"
    assert firm(book('policy = "sum"', Fees=fees), kg=31, fragile="yes") == "14.5"


def test_in_a_sum_otherwise_still_means_otherwise(book):
    tree = book('policy = "sum"', Fees="a,b,price / yes,*,2 / *,yes,3 / otherwise,,1")
    assert [firm(tree, a="yes", b="no"), firm(tree, a="no", b="no")] == ["2", "1"]


def test_only_answers_that_could_change_the_result_are_unsettled(book):
    tree = book(SCORECARD, Signs=SIGNS, Bands="points,action / 20-30,wait / 31+,go in")
    assert consult(tree).unsettled == set()


def test_a_derived_value_that_is_given_is_taken(book):
    tree = book(Decision=DECISION, Risk=RISK)
    assert consult(tree, {"risk": "low"}).question.name == "owner"
    assert firm(tree, risk="high", age=20) == "refer"
    assert firm(tree, risk=None, age=20, owner="yes") == "accept"


def test_an_inner_table_with_no_conclusion_never_leads_to_the_otherwise_row(book):
    tree = book(Decision=DECISION, Risk="age,job,risk / < 60,*,low / >= 60,no,high")
    assert firm(tree, age=70, job="yes", owner="yes") is None
    assert firm(tree, age=70, job="yes", owner="no") == "refer"


def test_a_sum_stops_once_its_band_is_certain(book):
    tree = book(SCORECARD, Signs="sign,points / rash,5 / cough,1 / fever,2", Bands=BANDS)
    consultation = consult(tree, {"rash": "yes"})
    assert (consultation.question, consultation.conclusion) == (None, "go in")


def test_a_band_that_no_total_can_reach_is_not_possible(book):
    consultation = consult(book(SCORECARD, Signs=SIGNS, Bands=BANDS), {"cough": "no", "rash": None})
    assert consultation.answer("fever", "no").possible == ("wait", "go in")


def test_a_sum_with_many_totals_stops_too(book):
    signs = [f"sign {chr(97 + n)}x,{2 ** (11 - n)}" for n in range(12)]
    bands = "points,action / < 2048,wait / >= 2048,go in"
    tree = book(SCORECARD, Signs=" / ".join(["sign,points", *signs]), Bands=bands)
    assert consult(tree, {"sign ax": "no"}).question is None
    assert firm(tree, **{"sign ax": "no"}) == "wait"


def test_bands_of_single_totals_are_numbers(book):
    tree = book(SCORECARD, Signs=SIGNS, Bands="points,action / 0,wait / 1,phone / otherwise,go in")
    assert firm(tree, cough="yes", fever="no", rash="no") == "phone"
    assert firm(tree, fever="yes") == "go in"


@pytest.mark.parametrize("order", [("Signs", "Bands"), ("Bands", "Signs")])
def test_a_linked_sheet_that_may_be_a_scorecard_must_say_what_it_is(book, order):
    sheets = {name: {"Signs": SIGNS, "Bands": BANDS}[name] for name in order}
    with pytest.raises(InputError, match=r"Signs: If this is a scorecard.*layout"):
        book(**sheets)
    assert firm(book('[sheets.Signs]\nlayout = "rows"', **sheets), sign="rash") == "go in"


@pytest.mark.parametrize(
    ("heading", "signs"),
    [
        ("Total score", "sign,{} / cough,1 / fever,2 / rash,5"),
        ("total_score", "sign,{} / cough,1 / fever,2 / rash,5"),
        ("risk", "sign,{} / over 65,1 / 2+ falls,2 / dizzy,3"),
        ("Punkte", "Zeichen,{} / Husten,1 / Fieber,2 / Ausschlag,3"),
        ("weight", "question,answer,{} / age,65+,2 / skin,pale,1 / skin,blue,3"),
    ],
)
def test_a_scorecard_is_noticed_under_any_heading(book, heading, signs):
    with pytest.raises(InputError, match=r"Signs: If this is a scorecard.*layout"):
        book(Bands=BANDS.replace("points", heading), Signs=signs.format(heading))


@pytest.mark.parametrize("heading", ["points", "Puntos"])
@pytest.mark.parametrize("profile", ["", 'kind = "rules"\n'])
def test_rules_whose_points_may_add_up_must_say_so(book, heading, profile):
    sheets = {
        "Signs": f"confused,urea,age,{heading} / yes,,,1 / ,> 7,,1 / ,,>= 65,1",
        "Plan": f"{heading},plan / 0-1,home / 2-3,hospital",
    }
    with pytest.raises(InputError, match=r"Signs: If this is a table of rules.*--policy sum"):
        book(profile, **sheets)
    case = {"confused": "yes", "urea": 8, "age": 30}
    assert firm(book(f'{profile}policy = "sum"', **sheets), **case) == "hospital"
    assert firm(book(f'{profile}policy = "first"', **sheets), **case) == "home"


def test_points_may_add_up_though_one_column_has_most_of_the_rows(book):
    ages = "30-39,,,1 / 40-49,,,2 / 50-59,,,3 / 60-69,,,4 / 70+,,,5"
    sheets = {
        "Factors": f"age,smoker,diabetes,risk / {ages} / ,yes,,3 / ,,yes,2",
        "Advice": "risk,advice / 0-3,wait / 4-6,clinic / 7+,doctor",
    }
    with pytest.raises(InputError, match=r"Factors: If this is a table of rules.*--policy sum"):
        book(**sheets)
    assert firm(book('policy = "sum"', **sheets), age=55, smoker="yes", diabetes="yes") == "doctor"


def test_points_may_add_up_though_every_row_fills_one_column(book):
    factors = "who,smoker,diabetes,risk / adult,yes,,3 / adult,,yes,2 / child,,yes,4"
    with pytest.raises(InputError, match="--policy sum"):
        book(Factors=factors, Advice="risk,advice / 0-4,wait / 5+,doctor")


def test_a_scorecard_that_fails_as_rows_is_offered_its_layout(book):
    card = "sign,range,score / pulse,< 40,3 / ,41-90,0 / ,> 90,1 / breaths,< 9,3 / ,9-20,0"
    with pytest.raises(InputError, match=r"give --layout scorecard\. If not: Row 3"):
        book(Signs=card)


@pytest.mark.parametrize(("row", "is_told"), [("any,any", True), ("otherwise,", False)])
def test_under_all_a_row_that_looks_unconditional_is_explained(tmp_path, row, is_told):
    path = tmp_path / "kit.csv"
    path.write_text(f"height,wet,wear\n> 2,*,harness\n*,yes,coat\n{row},boots")
    notes = read_table(path, policy="all").notes
    assert any("Row 4 has no conditions" in note for note in notes) == is_told


def test_a_scorecard_with_no_points_is_refused(book):
    with pytest.raises(InputError, match="Every row has 0 in no"):
        book(SCORECARD, Signs="sign,yes,no / cancer,1,0 / swelling,2,0")


@pytest.mark.parametrize(("mark", "expected"), [("comma", "grant"), ("point", "refuse")])
def test_a_rule_in_a_workbook_may_mean_fifteen_or_fifteen_thousand(book, mark, expected):
    rules = "income,pupil,action / < 15.000,yes,grant / *,no,wait / otherwise,,refuse"
    with pytest.raises(InputError, match=r"15\.000.*--decimal"):
        book(Grants=rules)
    assert firm(book(f'decimal = "{mark}"', Grants=rules), income=9000, pupil="yes") == expected


def test_a_list_of_numbers_that_fit_the_bands_is_no_scorecard(book):
    tree = book(Bands=BANDS.replace("points", "risk"), Places="place,risk / home,1 / sea,6")
    assert firm(tree, place="sea") == "go in"
    tree = book(Bands=BANDS.replace("points", "risk"), Ages="age,risk / < 60,2 / >= 60,4")
    assert firm(tree, age=70) == "phone"


@pytest.mark.parametrize(
    ("profile", "signs", "message"),
    [
        (SCORECARD, f"{SIGNS} / Total,9", "Signs: Row 5, Total: If it is a total, delete it"),
        (SCORECARD, "sign,answer,why,points / cough,yes,x,1", "Signs: .* has 4 columns"),
        (SCORECARD, "sign,points", "Signs: This has a header and no cases"),
        ("", f"{SIGNS} / , / score,advice / 0-1,rest", "Signs: If this is a scorecard"),
        ("", "sign,points / Chest, / cough,1 / fever,2", "Signs: If this is a scorecard"),
        ("", "sign,points,notes / cough,1,dry / fever,2,", "Signs: If this is a scorecard"),
        ("", "no,sign,points / 1,cough,1 / 2,fever,2 / 3,rash,5", "Signs: If this is a scorecard"),
        (SCORECARD, f"{SIGNS} / , / score,advice / 0-1,rest", "a sheet of its own"),
    ],
)
def test_a_faulty_sheet_is_never_dropped(book, profile, signs, message):
    with pytest.raises(InputError, match=message):
        book(profile, Bands=BANDS, Signs=signs)


def test_a_key_that_belongs_at_the_top_of_the_profile(book):
    with pytest.raises(InputError, match="Move it to the top"):
        book(f'{SCORECARD}title = "Coughs"', Bands=BANDS, Signs=SIGNS)


def test_a_scorecard_of_questions_and_answers(book):
    card = "question,answer,points / age,< 65,0 / ,65+,+2 / skin,pale,1.5 / skin,blue,−3"
    tree = book(SCORECARD, Signs=card)
    assert firm(tree, age=70, skin="pale") == "3.5"
    assert firm(tree, age=7, skin="blue") == "-3"


def classified(tree, folder, text):
    (folder / "cases.csv").write_text(text.replace(" / ", "\n"))
    return "".join(classify(tree, folder / "cases.csv").text()).splitlines()[1:]


def test_a_total_reaches_its_band_exactly(book):
    bands = "points,action / >= 0.8,go in / < 0.8,wait"
    tree = book(SCORECARD, Signs="sign,points / cough,0.1 / fever,0.7", Bands=bands)
    assert firm(tree, cough="yes", fever="yes") == "go in"


def test_a_total_has_no_more_decimals_than_its_points(book, tmp_path):
    tree = book(SCORECARD, Signs="sign,points / x,100000000.1 / y,0.2 / z,-100000000")
    assert firm(tree, x="yes", y="yes", z="yes") == "0.3"
    assert classified(tree, tmp_path, "x,y,z / yes,yes,yes") == ["yes,yes,yes,0.3,1,true,3"]


def test_a_total_that_may_lie_between_bands_is_not_firm(book):
    bands = "points,action / 0-4,wait / 5-9,go in"
    tree = book(SCORECARD, Signs="sign,points / cough,4.5 / fever,2", Bands=bands)
    assert consult(tree, {"cough": "yes"}).question.name == "fever"
    assert firm(tree, cough="yes", fever=None) is None


@pytest.mark.parametrize(
    ("age", "expected"),
    [("4.5 to 6", None), ("2 to 4.5", None), ("4.2 to 4.7", None), ("5 to 6", "b"), ("2-4", "a")],
)
def test_a_range_that_ends_between_bands_is_in_both(book, age, expected):
    assert firm(book('kind = "rules"', Ages="age,action / 0-4,a / 5-9,b"), age=age) == expected


def test_under_all_classify_leaves_out_a_detail_that_one_outcome_has_two_of(book, tmp_path):
    perks = "x,y,z,perk,desk,form / yes,*,*,bus,A,1a / *,yes,*,bus,B,1a / *,*,yes,rail,C,2b"
    tree = book('policy = "all"\ntarget = ["perk", "desk", "form"]', Perks=perks)
    assert consult(tree, dict.fromkeys("xyz", "yes")).details == {"form": "1a; 2b"}
    lines = classified(tree, tmp_path, "x,y,z / yes,yes,yes")
    assert lines == ["yes,yes,yes,bus; rail,,1a; 2b,1,true,3"]


def test_classify_writes_a_learned_table_that_shares_its_questions(book, tmp_path):
    log = ["p,q,risk", *["yes,yes,high", "yes,no,low", "no,yes,low", "no,no,high"] * 8]
    tree = book(Start="p,q,risk,action / yes,yes,high,refer / *,*,*,accept", Log=" / ".join(log))
    assert classified(tree, tmp_path, "p,q / yes,yes")[0].startswith("yes,yes,refer,1,true,")


def test_a_column_of_lists_cannot_be_shared_with_one_of_single_values(book):
    log = ["signs,risk", *["cough; fever,high", "cough,low", "fever; rash,high", "rash,low"] * 8]
    start = "signs,risk,action / rash,*,cream / *,high,refer / *,*,accept"
    with pytest.raises(InputError, match="signs holds lists in Log"):
        book(Start=start, Log=" / ".join(log))


def test_a_taught_question_of_a_part_is_never_passed_over(book, tmp_path):
    (tmp_path / "book.risk.taught.csv").write_text("age,ask: owner?,risk\n< 60,yes,high\n")
    assert firm(book(Decision=DECISION, Risk=RISK), age=20, owner="yes") == "refer"
    with pytest.raises(InputError, match="A correction of Risk asks owner"):
        book(Decision=DECISION.replace("no", "N"), Risk=RISK)


def test_a_shared_column_is_asked_once_however_it_is_spelled(book):
    tree = book(
        Decision="Smoker,colour,risk,action / Y,red,high,refer / *,other,*,phone / *,*,*,accept",
        Risk="smoker,Colour,risk / true,blue,high / true,Red,high / otherwise,,low",
    )
    assert [each.name for each in tree.asked] == ["Smoker", "colour"]
    assert firm(tree, smoker="yes", colour="red") == "refer"
    assert firm(tree, smoker="yes", colour="blue") == "phone"
    assert firm(tree, smoker="no", colour="red") == "accept"


def test_a_shared_number_is_converted(book):
    tree = book(
        Start="wait,action / > 3 days,refer / otherwise,go to Soon",
        Soon="wait,action / > 12 hours,phone / otherwise,rest",
    )
    found = [firm(tree, wait=each) for each in ("4 days", "13 hours", "12 hours")]
    assert found == ["refer", "phone", "rest"]


def test_the_profile_words_every_table(book, tmp_path):
    profile = '[attributes.age]\nquestion = "How old?"\n[outcomes.refer]\nadvice = "Ring us."\n'
    save(book(profile, Decision=DECISION, Risk=RISK), tmp_path / "tree.pkl")
    consultation = consult(load(tmp_path / "tree.pkl"))
    assert consultation.question.prompt == "How old?"
    assert consultation.answer("age", 70).advice == "Ring us."


def test_a_row_that_routes_keeps_its_details(book, tmp_path):
    tree = book(
        Start="pain,action,note / yes,go to Pain,Sit down / otherwise,rest,",
        Pain="bad,action / yes,phone / otherwise,wait",
    )
    assert consult(tree, {"pain": "yes", "bad": "no"}).details == {"note": "Sit down"}
    lines = classified(tree, tmp_path, "pain,bad / yes,no / no,no")
    assert lines == ["yes,no,wait,Sit down,1,true,2", "no,no,rest,,1,true,1"]


def test_a_learned_table_keeps_private_what_it_never_asks(book, tmp_path):
    log = [f"{age},{town},{risk}" for town in ("Leeds", "York") for age, risk in LOG] * 3
    tree = book(Decision=DECISION, Risk=" / ".join(["age,town,risk", *log]))
    save(tree, tmp_path / "tree.pkl")
    assert firm(tree, age="old") == "refer"
    assert b"Leeds" not in (tmp_path / "tree.pkl").read_bytes()


def test_a_column_stays_private_though_rules_have_one_of_its_name(book, tmp_path):
    log = [f"{age},{town},{risk}" for town in ("Leeds", "York") for age, risk in LOG] * 3
    rules = "risk,town,action / high,Hull,refer / otherwise,,accept"
    tree = book(Decision=rules, Risk=" / ".join(["age,town,risk", *log]))
    save(tree, tmp_path / "tree.pkl")
    assert firm(load(tmp_path / "tree.pkl"), age="old", town="Hull") == "refer"
    assert b"Leeds" not in (tmp_path / "tree.pkl").read_bytes()


def test_each_outcome_of_a_list_keeps_its_details_after_a_go_to(book):
    tree = book(
        '[sheets.Help]\npolicy = "all"\ntarget = "action,form"',
        Start="adult,action / yes,go to Help / no,none",
        Help="old,poor,action,form / yes,*,bus,B1 / *,yes,rent,R2 / no,*,bus,B9",
    )
    result = result_of(consult(tree, {"adult": "yes", "old": "yes", "poor": "yes"}))
    assert [each.details for each in result.hits] == [{"form": ("B1",)}, {"form": ("R2",)}]


def test_records_cannot_use_a_value_that_is_worked_out(book):
    log = " / ".join(["risk,need", *["high,much", "low,little"] * 12])
    with pytest.raises(InputError, match="Need has a column risk, which another table works out"):
        book(Start="risk,need,action / high,much,a / *,*,b", Risk=RISK, Need=log)


LOG = [("old", "high"), ("young", "low"), ("young", "low"), ("old", "high")]


@pytest.mark.parametrize(
    ("sheets", "message"),
    [
        (
            {"A": "x,action / no,rest / *,go to B", "B": "y,action / *,rest / yes,Go to A"},
            "row 3 of B goes to A and row 3 of A goes to B",
        ),
        ({"A": "x,action / no,rest / *,go to A", "B": RISK}, "row 3 of A goes to A"),
        ({"A": DECISION, "B": "action,risk / refer,high / *,low"}, "row 2 of A needs risk from B"),
        (
            {"A": "x,action / no,go to B / *,go to C", "B": "y,action / no,a / *,b"},
            "Row 3 of A says 'go to C', and there is no table C",
        ),
        ({"A": "x,action / no,rest / *,go to Earach", "Earache": RISK}, "Did you mean 'Earache'"),
        ({"A": DECISION, "B": RISK, "C": RISK}, "B and C each conclude it"),
        ({"A": DECISION.replace("high", "hgih"), "B": RISK}, "Spell it alike"),
        ({"A": "risk,action / > 3,a / *,b", "B": RISK}, "whether risk is a number"),
        (
            {"A": "age,action / < 3 months,a / *,go to B", "B": "age,action / < 2,b / *,c"},
            "age has no unit in B",
        ),
        ({"A": DECISION, "B": "age,risk / >> 3,low / < 2,high / *,low"}, "B: Row 2, age"),
    ],
)
def test_what_is_refused(book, sheets, message):
    with pytest.raises(InputError, match=message):
        book(**sheets)


@pytest.mark.parametrize(
    ("card", "message"),
    [
        ("q,a,points / age,0-5,1 / age,5-9,2", "Rows 2 and 3 both fit where age is 5"),
        ("q,a,points / base,,600 / age,<5,2", "Row 2, base: If it is a total, delete it"),
        ("sign,points / cough,1 / fever,lots", "Row 3, points: 'lots' is not a number of points"),
        ("sign,points / cough,1 / fever,1-2", "is not a number of points"),
    ],
)
def test_scorecards_that_are_refused(book, card, message):
    with pytest.raises(InputError, match=message):
        book(SCORECARD, Signs=card)


def test_a_list_of_outcomes_cannot_be_an_answer(book):
    with pytest.raises(InputError, match="needs one risk, and Risk may give several"):
        book('[sheets.Risk]\npolicy = "all"', Decision=DECISION, Risk=RISK)


def test_a_used_file_must_be_linked(tmp_path):
    (tmp_path / "a.csv").write_text("danger,action\nhigh,refer\n*,accept\n")
    (tmp_path / "b.csv").write_text(RISK.replace(" / ", "\n"))
    (tmp_path / "a.toml").write_text('uses = ["b.csv"]')
    with pytest.raises(InputError, match="no condition is named like its outcome, risk"):
        read_table(tmp_path / "a.csv")
