"""CSV as people save it, read as far as plain text and numbers."""

import gzip

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from churn_bandit.errors import ChurnError
from churn_bandit.files.dates import read_day
from churn_bandit.files.numbers import read_number
from churn_bandit.files.reading import read_files
from churn_bandit.files.source import Source

KINDS = {"id": "key", "at": "timestamp", "amount": "money", "item": "key", "size": "feature"}
CLEAN = "id,at,amount,item\n007,2024-04-03,1250.50,Café €\n7,2024-12-31,2.25,tea\n"
RIGHT = [
    ["007", pd.Timestamp("2024-04-03"), 1250.5, "Café €"],
    ["7", pd.Timestamp("2024-12-31"), 2.25, "tea"],
]


@pytest.fixture
def read(tmp_path):
    def read(content, name="file.csv", attributes_need=None, **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        [table] = read_files(Source("events", str(path), options, KINDS, ["id"], attributes_need))
        return table.to_pandas()

    return read


def dated(first, second):
    return CLEAN.replace("2024-04-03", first).replace("2024-12-31", second)


def priced(first, second, delimiter=","):
    return CLEAN.replace(",", delimiter).replace("1250.50", first).replace("2.25", second)


def values(rows):
    rows = rows.assign(at=pd.to_datetime(rows["at"], format="mixed").dt.normalize())
    return rows[["id", "at", "amount", "item"]].to_numpy().tolist()


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        *(CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "cp1252")),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\r\n", 2),
        "Sales report\nid: all\n\n" + CLEAN,
        'Sales "report,,,\n,,,\n' + CLEAN,
        "Sorted by:,ID\n" + CLEAN,
        "".join(f"'{line}'\n".replace(",", "','") for line in CLEAN.splitlines()),
        'at, id, amount, item\n2024-04-03, "007", 1250.50, "Café €"\n2024-12-31, "7", 2.25, tea',
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("\n7", "\n   \n\n,,,\n7") + ",,,\n\n",
        CLEAN.replace("\n7", "\nID,At,Amount,Item\n7"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", "\t"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("\n", ",\n", 1),
        CLEAN.replace("\n", ",\n").replace(",\n", "\n", 1),
        priced("1.250,50", "2,25", ";"),
        priced("1\u00a0250,50 €", "2,25 €", ";"),
        priced("1'250.50", "2.25", ";"),
        priced('"1,250.50"', "2.25"),
        priced('"$1,250.50"', "$2.25"),
        priced("1250.50 USD", "225%"),
        priced("1250.50 USD", "$2.25"),
        dated("03/04/2024", "31/12/2024"),
        dated("4/3/2024 8:26", "12/31/2024 11:26:05 PM"),
        dated("03.04.24", "31.12.24"),
        dated("03-Apr-2024", "31-Dec-24"),
        dated('"April 3, 2024"', "20241231"),
    ],
)
def test_a_file_reads_as_the_clean_one(read, content):
    assert values(read(content)) == RIGHT


def test_a_packed_file_and_a_late_accent(read):
    many = CLEAN.replace("007,", "1,2024-01-01,1,tea\n" * 50_000 + "007,")
    assert values(read(gzip.compress(many.encode("cp1252")), "file.csv.gz"))[-2:] == RIGHT


@pytest.mark.parametrize(
    ("content", "message", "options"),
    [
        (
            dated("03/04/2024", "05/04/2024"),
            "line 2, .*dateformat to '%d/%m/%Y' if the day",
            {"dateformat": "%d/%m/%Y"},
        ),
        (dated("03/04/24", "17/12/24"), "to '%d/%m/%y' if the day", {"dateformat": "%d/%m/%y"}),
        (priced("1.250", "2", ";"), "'1.250' on line 2, .*decimal_separator", {"thousands": "."}),
        (priced('"1,250"', "2"), "'1,250' on line 2", {"decimal_separator": "."}),
    ],
)
def test_what_is_ambiguous_is_asked_and_the_advice_works(read, content, message, options):
    with pytest.raises(ChurnError, match=message):
        read(content)
    _, at, amount, _ = values(read(content, **options))[0]
    assert at == RIGHT[0][1]
    assert amount in (1250, 1250.5)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("tea", "tea, green"), "line 3 has 5 cells where the header has 4"),
        ("Title\n" + CLEAN.replace("Café €", '"two\nlines"') + " \n8,1\n", "line 7 has 2 cells"),
        (CLEAN + "id,amount,at,item\n", "line 4 is a second header"),
        (CLEAN + "id,at,amount,item,channel\n", "line 4 has 5 cells"),
        (CLEAN + "Total,,1252.75,\n", "line 4 looks like a spreadsheet's sum"),
        (CLEAN.replace("Café", '"Café'), "line 2 has a quote mark that is not closed"),
        (CLEAN.replace("item", "amount"), "line 1 names amount twice"),
        (priced("$1250.50", "€2.25"), "'€2.25' on line 3, which makes two currencies"),
        (dated("13/04/2024", "12/31/2024"), "is written another way than the rest"),
        (CLEAN.replace("Café", '"Café').replace("tea", '"tea"'), "line 2 has a quote mark"),
        (CLEAN.replace("Café €", '"').replace("tea", '"'), "line 2 has a quote mark"),
        (CLEAN.replace("tea", '"tea'), "line 3 has a quote mark"),
        ("Sorted by:,ID,,\nOn:,Monday,,\n" + CLEAN, "line 3 is a second header"),
        (",,,\n", "the file is empty"),
    ],
)
def test_what_is_broken_is_named_with_its_line(read, content, message):
    with pytest.raises(ChurnError, match=message):
        read(content)


def test_an_address_a_round_price_and_a_bad_option(read):
    rows = read('id;amount;item\na;5,-;"12 High St\nLeeds; Yorks; UK"\n')
    assert rows[["amount", "item"]].iloc[0].tolist() == [5, "12 High St\nLeeds; Yorks; UK"]
    with pytest.raises(ChurnError, match=r"correct churn_csv_options\.events"):
        read(CLEAN, delim="||")


def test_stray_marks_lose_no_rows(read):
    rows = "id,item\na,{}Hooft\n" + "b,tea\n" * 9 + "c,Jones{}\n"
    assert len(read(rows.format("'t ", "'"))) == 11
    with pytest.raises(ChurnError, match="line 2 has a quote mark"):
        read(rows.format('"', '"'))


def test_a_code_is_no_currency_and_a_version_no_decimal(read):
    rows = read('id,amount,size\na,"$1,250",PRO 10\nb,$-,MAX 10\n')
    assert rows[["amount", "size"]].to_numpy().tolist() == [[1250, "PRO 10"], [0, "MAX 10"]]
    with pytest.raises(ChurnError, match="decimal_separator"):
        read("id;amount;version\na;1.250;2.1\n", attributes_need="id")


def test_one_column_settles_another(read):
    rows = read("id;amount;size\na;1.250;0,5\n")
    assert rows[["amount", "size"]].iloc[0].tolist() == [1250, 0.5]
    assert read("id,amount\na,1.250\n")["amount"][0] == 1.25


def test_a_clock_and_a_zone_are_kept(read):
    rows = read(dated("4/3/2024 12:05 AM", "12/31/2024 1:00 pm +02:00"))
    assert rows["at"].tolist() == ["2024-04-03 00:05:00", "2024-12-31 13:00:00+02:00"]


def test_unused_columns_are_not_kept_and_dates_are_no_attributes(read):
    content = "id,email,joined,size\na,ann@example.com,31/12/2024,NA\nb,,,3\n"
    rows = read(content)
    assert rows["email"].isna().all()
    assert rows["size"].fillna(0).tolist() == [0, 3]
    assert read(content, attributes_need="size").count()[["email", "joined"]].tolist() == [1, 0]


@settings(derandomize=True, deadline=None)
@given(st.decimals(-1e9, 1e9, places=2), st.dates(), st.sampled_from(["dmy", "mdy"]))
def test_every_number_and_day_comes_back(number, day, order):
    american = f"{number:,}"
    assert float(read_number(american, ".")) == float(number)
    assert float(read_number(american.translate(str.maketrans(",.", ".,")), ",")) == float(number)
    parts = {"d": day.day, "m": day.month, "y": f"{day.year:04d}"}
    assert read_day("/".join(str(parts[part]) for part in order), order) == day.isoformat()
