"""Teaching changes only the cells that it sets in a user's file."""

import pytest
from samples import write

from knowledge import InputError
from knowledge.tables.csv_file import CsvFile


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252"])
@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_an_edit_keeps_the_rest_of_the_file(encoding, separator, line_end):
    def saved(*lines):
        return "".join(line + line_end for line in lines).replace("|", separator).encode(encoding)

    file = CsvFile.read(write(saved("Größe|Tier|notes", " 007|Bär|=A1", "", '"a|b"|Kuh')), encoding)
    file.add_column("Fell", 1, "?")
    file.set(2, "fell", "-dicht")
    file.add_row({"Tier": "=1+1"}, "Tier", "?")
    assert file.to_bytes() == saved(
        "Größe|Fell|Tier|notes", " 007|'-dicht|Bär|=A1", "", '"a|b"|?|Kuh', "?|?|'=1+1|"
    )


def test_a_letter_that_the_encoding_lacks_makes_the_file_utf_8():
    file = CsvFile.read(write("a,o\nx,Bär\n".encode("cp1252")), "cp1252")
    file.set(2, "a", "鱼")
    assert file.to_bytes().decode("utf-8-sig") == "a,o\n鱼,Bär\n"


def test_stray_quotes_are_refused_and_not_dropped():
    with pytest.raises(InputError, match="not valid CSV"):
        CsvFile.read(write('a,o\n"big" one,x\n'))
