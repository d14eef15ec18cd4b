"""A table as people save it gives the clean table's rules, or a message that names the cause."""

import io
import itertools
import random
import zipfile

import openpyxl
import pytest
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import as_csv, example, rules_of, table_of, tree_of, write

from knowledge import InputError, read_table, train
from knowledge.examples import example_path
from knowledge.options import Options
from knowledge.reading.sources import read_sheet

HEADER = ["symptom", "temp", "smoker", "advice"]
ROWS = [
    [symptom, temp, smoker, "doctor" if temp > 38 else "café" if symptom == "cough" else "rest"]
    for symptom in ("cough", "mal de tête")
    for temp, smoker in ((36.5, "no"), (37.5, "yes"), (38.5, "no"), (39.5, "yes"))
]
CLEAN = as_csv([HEADER, *ROWS])
HEAD, BODY = CLEAN.split("\n", 1)
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
RULES = [
    "IF temp < 38 AND symptom = cough THEN café",
    "IF temp < 38 AND symptom = mal de tête THEN rest",
    "IF temp >= 38 THEN doctor",
]

FORMS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "spaces": CLEAN.replace("mal de tête", '"mal de tête"').replace(",", " "),
    "aligned": "".join("".join(f"{cell:<14}" for cell in row) + "\n" for row in [HEADER, *ROWS]),
    "decimal commas": SEMICOLONS,
    "sep line": "sep=;\r\n" + SEMICOLONS,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "padded quotes": "".join('"' + '" , "'.join(map(str, row)) + '"\n' for row in [HEADER, *ROWS]),
    "padding before quotes": CLEAN.replace(",yes", ',  "yes"'),
    "single quotes": "".join("'" + "','".join(map(str, row)) + "'\n" for row in [HEADER, *ROWS]),
    "some single quotes": CLEAN.replace("mal de tête", "'mal de tête'"),
    "line break in the header": CLEAN.replace("smoker", '"smoker\n(ever)"'),
    "title": "Clinic visits\n" + CLEAN,
    "padded title": "Clinic visits,,,\n,,,\n" + CLEAN,
    "title with a comma": "Visits, by week\nExported:,2024-03-01\n\n" + CLEAN,
    "group row": "Signs,,Habits,\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n"),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "units row": f"{HEAD}\n,°C,,\n{BODY}",
    "full units row": f"{HEAD}\n(text),(°C),(y/n),(text)\n{BODY}",
    "totals row": CLEAN + "Total,304,,8\n",
    "unlabelled totals": CLEAN + ",304,,\n",
    "footer": CLEAN + "\nSource: the clinic\n",
    "comments": "# made by a script, daily\n" + CLEAN + "# the end, at last\n",
    "header twice": CLEAN + CLEAN,
    "units in cells": CLEAN.replace(".5,", ".5 °C,"),
    "spellings": CLEAN.replace("cough", " COUGH. ", 1).replace("tête", "te\u0302te", 1),
    "serials and dates": as_csv(
        [["no.", "seen", *HEADER], *([n, f"{n} Mar 2024", *row] for n, row in enumerate(ROWS, 1))]
    ),
    "windows-1252": CLEAN.encode("cp1252"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "utf-8 with a mark": CLEAN.encode("utf-8-sig"),
    "arff": "% note\n@RELATION r\n@attribute symptom {cough, 'mal de tête'}\n@attribute temp REAL\n"
    "@attribute 'smoker' {no,yes}\n@attribute advice string\n@data\n"
    + BODY.replace("mal de tête", "'mal de tête'"),
}


@pytest.mark.parametrize("form", FORMS)
def test_saved_forms(form):
    table = table_of(FORMS[form])
    assert rules_of(train(table)) == RULES
    assert table.cases == (16 if form == "header twice" else 8)


@pytest.mark.parametrize("form", [name for name, text in FORMS.items() if name != "arff"])
def test_the_bulk_reader_agrees(form, monkeypatch):
    expected = table_of(FORMS[form])
    monkeypatch.setattr("knowledge.reading.delimited._BULK", 0)
    monkeypatch.setattr("knowledge.files._WORTH_MAPPING", 0)
    table = table_of(FORMS[form])
    assert (table.rows.tolist(), table.notes) == (expected.rows.tolist(), expected.notes)
    assert rules_of(train(table)) == RULES


@pytest.mark.parametrize("bulk", [0, 10**9])
@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "cough,36.5,rest\n" + BODY, "Row 10 has 3 cells where the others have 4"),
        (CLEAN + "cough,36,5,no,rest\n" + BODY, "Row 10 has 5 cells"),
        (CLEAN + 'cough,36.5,no,"rest\n' + BODY, "Row 10 has a quote"),
        (CLEAN + 'cough,36.5,",rest\ncough,36.5,",rest\n', "Row 10 has a quote"),
        ("symptom,temp,advice\n" + BODY, "Row 1 has 3 cells"),
        ("1,2,label\n" + "1,3,a\n2,2,b\n3,1,a\n1,1,b\n" * 2, "--header or --no-header"),
        ("", "empty"),
        (HEAD, "no cases"),
        ("a\nb\nc\n", "one column"),
        ("a,b\n" + "x" * 120_000 + ",y\n", "Row 2 has a cell of over"),
        ("a," * 30_000, "Too many columns"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "text"),
    ],
    ids=lambda value: str(value)[-25:],
)
def test_faults_are_named(text, message, bulk, monkeypatch):
    monkeypatch.setattr("knowledge.reading.delimited._BULK", bulk)
    monkeypatch.setattr("knowledge.files._WORTH_MAPPING", bulk)
    with pytest.raises(InputError, match=f"^table.csv: .*{message}"):
        table_of(text)


@pytest.mark.parametrize(
    "change", [str, lambda t: "Lens study\n\n" + t, lambda t: t.replace("\t", ";")]
)
def test_a_table_with_no_header(change):
    text = change(example_path("lenses").read_text())
    assert table_of(text).cases == 24
    tree = tree_of(text, names="age,prescript,astigmatic,tearRate")
    assert rules_of(tree) == rules_of(example("lenses")[1])


def test_header_options_settle_a_doubt():
    text = "1,2,label\n" + "1,3,a\n2,2,b\n3,1,a\n1,1,b\n" * 2
    assert (table_of(text, header=True).cases, table_of(text, header=False).cases) == (8, 9)


def test_a_header_that_looks_like_its_values():
    assert table_of("v1,v2,y\n" + "v0,v7,a\nv7,v0,b\n" * 3).cases == 6
    assert table_of("E01,Replace fuse\nE02,Clean filter\nE03,Call us\n").cases == 3


WORDS = {
    "Western": "météo,sortie,ensoleillé,pluvieux,très bien,à éviter",
    "Russian": "погода,прогулка,солнце,дождь,можно,нельзя",
    "simplified": "天气,出门,晴朗,下雨,可以,不行",
    "traditional": "天氣,出門,晴朗,下雨,可以,不行",
    "Japanese": "天気,外出,晴れ,くもり,する,しない",
    "Korean": "날씨,외출,맑음,흐림,한다,안한다",
}


CODE_PAGES = [
    ("cp1252", "Western"),
    ("cp1251", "Russian"),
    ("gbk", "simplified"),
    ("big5", "traditional"),
    ("shift_jis", "Japanese"),
    ("cp949", "Korean"),
]


@pytest.mark.parametrize("rows", [4, 4000])
@pytest.mark.parametrize(("encoding", "language"), CODE_PAGES)
def test_a_header_alone_shows_the_encoding_at_any_size(encoding, language, rows):
    names = WORDS[language].split(",")[:3]
    text = as_csv([names, *(["cloudy", n % 97 / 2, n % 2] for n in range(rows))])
    assert read_sheet(write(text.encode(encoding)), Options()).names == names


def test_the_encoding_is_found_far_down_a_file():
    text = "sky,go\n" + "cloudy,yes\n" * 50_000 + "下雨,不行\n"
    assert table_of(text.encode("gbk")).attributes[0].values == ("cloudy", "下雨")


@pytest.mark.parametrize(
    ("encoding", "language"),
    [
        *itertools.product(["utf-8", "utf-8-sig", "utf-16", "utf-32"], ["Western", "Japanese"]),
        ("utf-16-le", "Western"),
        ("utf-16-be", "Western"),
        *CODE_PAGES,
    ],
)
def test_each_encoding_of_the_manual(encoding, language):
    weather, outing, fine, wet, go, stay = WORDS[language].split(",")
    text = f"{weather},{outing}\r\n" + f"{fine},{go}\r\n{wet},{stay}\r\n" * 2
    assert set(rules_of(tree_of(text.encode(encoding)))) == {
        f"IF {weather} = {fine} THEN {go}",
        f"IF {weather} = {wet} THEN {stay}",
    }


@pytest.mark.parametrize("copies", [1, 3, 20])
@pytest.mark.parametrize(
    "cell", ["{} °C", "{}°F", "{} µg", "£{}", "{} €", "{} m²", "±{}", "{} °C µg", "£{} €"]
)
def test_a_sign_in_a_short_western_file(cell, copies):
    cells = (cell.format(38), cell.format(36))
    text = "sign,state\n" + f"{cells[0]},ill\n{cells[1]},well\n" * copies
    assert table_of(text.encode("cp1252"), kind="records").attributes[0].values == cells


def test_single_quotes_may_hold_a_separator_or_a_quote():
    table = table_of(
        "'sign','o'\n'hot, dry','a'\n'won\\'t start','b'\n'O'Neil','c'\n'it''s','d'\n",
        kind="records",
    )
    assert table.attributes[0].values == ("hot, dry", "won't start", "O'Neil", "it's")


def test_an_apostrophe_is_not_a_quote():
    table = table_of("era,owner,o\n'80s,mine,a\n'90s,the boys',b\n'80s,mine,a\n")
    assert table.attributes[0].values == ("'80s", "'90s")


@pytest.mark.parametrize("name", ["(d.o.b)", "(dV/dt)", "(lVal)", "(dS)", "}q", "{a}"])
def test_no_header_is_taken_for_a_saved_tree(name):
    assert [*table_of(f"{name},x\n1,a\n2,b\n1,a\n").position] == [name]


LOOK_ALIKES = "total,Total,total loss,sum,mean,average,count,number of legs,subtotal,name,id,class,"
LOOK_ALIKES += "result,kg,years,in bed,yes/no,(none),source,note:,red,green,other,none"
WORDS_OF_ANY_KIND = st.sampled_from(LOOK_ALIKES.split(","))


@pytest.mark.parametrize("size", [5, 500])
@settings(max_examples=100)
@given(
    st.lists(st.lists(WORDS_OF_ANY_KIND, min_size=1, max_size=4), min_size=2, max_size=4),
    st.data(),
)
def test_a_clean_table_of_any_words_keeps_every_row(size, choices, data):
    chance = random.Random(data.draw(st.integers(0, 1000)))
    rows = [[chance.choice(words) for words in choices] for _ in range(size - 1)]
    rows.append([data.draw(WORDS_OF_ANY_KIND) for _ in choices])
    names = ["first", "second", "third", "fourth"][: len(choices)]
    sheet = read_sheet(write(as_csv([names, *rows])), Options())
    assert (sheet.names, sheet.is_case.tolist()) == (names, [True] * size)


def test_any_other_encoding_can_be_named():
    table = table_of("niebo,o\nsłońce,idź\ndeszcz,stój\n".encode("cp1250"), encoding="cp1250")
    assert table.attributes[0].values == ("słońce", "deszcz")


def test_repeated_and_empty_names():
    table = table_of("a,A,,o\n" + "x,p,u,yes\ny,q,v,no\n" * 2)
    assert [each.name for each in table.attributes] == ["a", "A_2", "column3"]


def test_total_can_be_an_ordinary_value():
    assert table_of("blockage,age,o\nnone,30,a\npartial,50,a\ntotal,70,b\ntotal,40,c\n").cases == 4


def test_sparse_arff():
    text = "@relation r\n@attribute a {off,on}\n@attribute o {no,yes}\n@data\n{}\n{0 on, 1 yes}\n"
    assert rules_of(tree_of(text)) == ["IF a = off THEN no", "IF a = on THEN yes"]


def workbook():
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Visits")
    for row in [["Clinic visits"], [], HEADER, *ROWS, ["Total", 304]]:
        sheet.append([None, *row])
    for cells in ("B1:E1", "B4:B7", "B8:B11"):
        sheet.merge_cells(cells)
    return book


def test_a_workbook_with_a_cover_a_title_and_merged_cells():
    workbook().save("table.xlsx")
    table = read_table("table.xlsx")
    assert (rules_of(train(table)), table.rows.tolist()) == (RULES, [*range(4, 12)])
    assert (
        read_table("table.xlsx", sheet="visits").cases == read_table("table.xlsx", sheet="2").cases
    )
    with pytest.raises(InputError, match=r"no sheet 'Visit'\. Did you mean 'Visits'"):
        read_table("table.xlsx", sheet="Visit")


def test_an_xls_workbook_with_a_title_and_merged_cells():
    book = xlwt.Workbook()
    sheet = book.add_sheet("Visits")
    sheet.write_merge(0, 0, 0, 3, "Clinic visits")
    sheet.write(2, 0, HEADER[0])
    sheet.write_merge(3, 6, 0, 0, "cough")
    sheet.write_merge(7, 10, 0, 0, "mal de tête")
    for row, cells in enumerate([HEADER, *ROWS], 2):
        for column, cell in enumerate(cells[1:], 1):
            sheet.write(row, column, cell)
    book.save("table.xls")
    assert rules_of(train(read_table("table.xls"))) == RULES


def test_an_open_document_spreadsheet_with_merged_cells():
    def cell(value, span=1):
        kind = f'"float" office:value="{value}"' if isinstance(value, float) else '"string"'
        settings = f'office:value-type={kind} table:number-rows-spanned="{span}"'
        return f"<table:table-cell {settings}><text:p>{value}</text:p></table:table-cell>"

    covered = ["<table:covered-table-cell/>"] * 3
    firsts = [cell("symptom"), cell("cough", 4), *covered, cell("mal de tête", 4), *covered]
    rows = "".join(
        f"<table:table-row>{first}{''.join(map(cell, row[1:]))}</table:table-row>"
        for first, row in zip(firsts, [HEADER, *ROWS], strict=True)
    )
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    sheet = f'<table:table table:name="S">{rows}</table:table>'
    with zipfile.ZipFile("table.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml", f"<office:spreadsheet {spaces}>{sheet}</office:spreadsheet>"
        )
    assert rules_of(train(read_table("table.ods"))) == RULES


def test_workbooks_over_the_limits_are_refused_before_they_are_read(monkeypatch):
    book = workbook()
    book["Visits"]["XFD1000000"] = "stray"
    book.save("table.xlsx")
    with pytest.raises(InputError, match="Too many cells"):
        read_table("table.xlsx")
    monkeypatch.setattr("knowledge.limits.WORKBOOK_BYTES", 1000)
    with pytest.raises(InputError, match="once unpacked"):
        read_table("table.xlsx")


def test_a_workbook_that_is_cut_short():
    data = io.BytesIO()
    workbook().save(data)
    with pytest.raises(InputError, match="cannot be read"):
        read_table(write(data.getvalue()[:900], "table.xlsx"))


CELLS = st.sampled_from(
    [
        *'aAb*?-#1 "',
        "",
        "2",
        "1,5",
        "1.234",
        "7.5",
        "NA",
        "Total",
        "1e999",
        "2024-01-02",
        "é",
        "5 kg",
        "٣",
    ]
)


@settings(max_examples=400)
@given(
    st.integers(1, 4).flatmap(
        lambda n: st.lists(st.lists(CELLS, min_size=n, max_size=n + 1), max_size=9)
    ),
    st.sampled_from(",;\t "),
    st.sampled_from(["", "", "@relation r\n@attribute a real\n@attribute b {a,b}\n@data\n"]),
    st.sampled_from([{}, {"header": True}, {"header": False, "literal": "-", "method": "brief"}]),
)
def test_any_text_gives_a_tree_or_a_clear_error(rows, separator, opening, options):
    try:
        table = table_of(opening + "\n".join(map(separator.join, rows)), **options)
        assert train(table).cases in (None, table.cases)
        assert table.cases <= len(rows)
    except InputError as error:
        assert str(error).startswith("table.csv: ")


FLU = "yes,yes,flu / yes,no,flu / no,yes,cold / no,no,well / yes,yes,flu / no,no,well"


def lines(text):
    return text.replace(" / ", "\n") + "\n"


@pytest.mark.parametrize(
    "text",
    [
        f"Author:,Dr Lee, / Date:,2024-03-01, / ,, / fever,cough,dx / {FLU}",
        f"Author,Dr Lee, / Ward,East, / ,, / fever,cough,dx / {FLU}",
        f"fever,cough,dx / yes/no,yes/no,flu/cold/well / {FLU}",
        f"fever,cough,dx / {FLU} / Total,6 patients,3 diagnoses",
        f"fever,cough,dx / {FLU} / Number of patients,,6",
        f"fever,cough,dx / {FLU} / ,, / Prepared by,Dr Lee,12 March 2024",
    ],
)
def test_what_surrounds_the_cases_is_skipped_by_row_number(text):
    table = table_of(lines(text))
    assert ([*table.position], table.cases) == (["fever", "cough"], 6)
    assert table.notes[0].startswith("Skipped row")


@pytest.mark.parametrize(
    ("text", "cases"),
    [
        ("site,onset,do / chest,sudden,ambulance" + " / knee,slow,physio / back,old,gp" * 6, 13),
        ("children,pay,o / none,low,refuse / 1,high,ok / 2,high,ok / 3,mid,see / 1,mid,see", 5),
        ("skill,score,set / low,35,1 / high,85,3 / low,42,1 / average,60,2 / average,65,2", 5),
        ("smoker,risk / smoker,high / non-smoker,low / smoker,some / non-smoker,none", 4),
        ("# of visits,smoker,risk / 1,yes,high / 7,no,low / 3,no,low / 12,yes,high", 4),
        ("Clinic survey, March 2024 / code,fix / E1,restart / E2,toner / E3,jam", 3),
        ("who,a,b,grade / Al,8,10,A / Bo,9,11,B / Cy,7,12,B / Class average,8,11,B", 3),
        (
            "ward,n1,o / a,2,1 / a,3,0 / Subtotal,5,1 / b,4,1 / b,7,1 / Subtotal,11,2 / Total,16,3",
            4,
        ),
    ],
)
def test_unusual_cases_are_cases_and_summaries_are_not(text, cases):
    assert table_of(lines(text)).cases == cases


@pytest.mark.parametrize(
    "text",
    [
        "damage,cost,class / minor,200,1 / major,3000,2 / minor,150,1 / total,12000,3",
        "home,pets / flat,none / house,many / flat,none / house,3",
        "age,cost,verdict / new,1,repair / old,2,repair / new,3,keep / old,6,total",
        "damage,cost,do / dent,1,repair / scratch,2,keep / dent,3,repair / total loss,6,scrap",
        "skill,score,do / low,40,train / high,80,hire / low,60,train / average,60,see",
        "loss,wet,do,note / some,no,wait,soon / none,no,rest, / some,yes,see, / total,yes,call,",
    ],
)
def test_no_case_is_dropped_for_a_word_in_it(text):
    assert read_sheet(write(lines(text)), Options()).is_case.tolist() == [True] * 4


@pytest.mark.parametrize(
    "text",
    [
        "Printer offline,Check the cable / Paper jam,Open tray / Faint,New toner",
        "Error light,Fix the fuse / Paper jam,Open tray / Faint,New toner",
    ],
)
def test_a_first_row_that_may_be_a_case_is_not_lost_without_a_word(text):
    note = "Took row 1 for the header; if it is a case, give --no-header."
    assert table_of(lines(text)).notes == (note,)


def test_a_plain_header_needs_no_note():
    assert table_of(CLEAN).notes == ()


@pytest.mark.parametrize("copies", [1, 48, 52, 2000])
def test_a_footer_is_found_at_any_size(copies):
    body = " / ".join([FLU] * copies)
    text = f"fever,cough,dx / {body} / ,, / Prepared by,the clinic,3 May 2024"
    assert table_of(lines(text)).cases == 6 * copies


RULES_AND_KEYS = [
    "Age,Pain,Do / < 18,-,Refer / 18-65,no,Rest / 18-65,yes,Scan / 18-65,*,Rest / -,-,Wait",
    "alarm,smoke,heat,do / ,,,nothing / yes,,,leave / no,yes,,look / no,no,yes,air",
    "alarm,smoke,heat,do / yes,,,leave / ,yes,,look / ,,yes,air / ,,,nothing",
    "temp,rash,do / any,n/a,Call / 36,no,Rest / 37,no,Rest / 39,yes,See",
    "temp,age,do / -,-,GP/nurse / >= 38,< 3,GP / >= 39,3-6,nurse / < 38,3-6,GP",
    "temp,age,fee / ,,refer / 36,20,10 / 37,30,10 / 39,40,20",
    "children,grant / [1..2],(none) / (2..10],basic / [11..20],top",
    "claims,action / >= 2,refer / < 2,accept",
    "Colour,Length,Species / red/brown,12-18 mm,Alpha / red,4-6 mm,Beta / brown,5-9 mm,Gamma",
    "Species,Colour,Length / Alpha,red/brown,12-18 mm / Beta,red,4-6 mm / Gamma,brown,5-9 mm",
    "Species,Colour,Wings / Alpha,, / Beta,red,no / Gamma,brown,yes / Delta,?,yes",
]


@pytest.mark.parametrize("opening", ["", "Our protocol / "])
@pytest.mark.parametrize("blank", ["", " / "])
@pytest.mark.parametrize("text", RULES_AND_KEYS)
def test_every_row_of_rules_and_keys_is_kept(text, blank, opening):
    header, *rows = text.split(" / ")
    sheet = read_sheet(write(lines(f"{opening}{header} / {blank}{' / '.join(rows)}")), Options())
    assert (sheet.names, sheet.is_case.sum()) == (header.split(","), len(rows))


@pytest.mark.parametrize("blank", ["", ",,, / ", " / "])
@pytest.mark.parametrize(
    "last", ["otherwise,,,Home", "Else,,,Home", ",,,Home", ",,Home,", "-,-,-,Home", ">= 9,,,Home"]
)
@pytest.mark.parametrize("copies", [1, 100])
def test_the_last_resort_is_kept(last, blank, copies):
    body = " / ".join(
        ["yes,no,red,Call / no,yes,red,See / no,no,blue,See / yes,no,blue,Call"] * copies
    )
    sheet = read_sheet(write(lines(f"a,b,c,do / {body} / {blank}{last}")), Options())
    assert sheet.is_case.sum() == 4 * copies + 1


def test_the_last_resort_is_kept_where_the_outcome_comes_first():
    text = lines("do,a,b / Call,yes,- / See,no,yes / Wait,no,no / ,, / Home,,")
    assert read_sheet(write(text), Options(target="do")).is_case.sum() == 4


def test_a_band_merged_across_a_sheet_is_not_a_case():
    book = openpyxl.Workbook()
    for row in [HEADER, ["Adults"], *ROWS, ["Source: the clinic"]]:
        book.active.append(row)
    book.active.merge_cells("A2:D2")
    book.active.merge_cells("A11:D11")
    book.save("table.xlsx")
    assert rules_of(train(read_table("table.xlsx"))) == RULES


@pytest.mark.parametrize("last", ["1,7", "mean,7"])
def test_huge_numbers_are_not_totals(last):
    text = f"a,b,o / 1.7e308,1.7e308,1 / 1.7e308,1.6e308,2 / 1.5e308,1.5e308,1 / {last},2"
    assert table_of(lines(text), ignore="a").cases == 4
