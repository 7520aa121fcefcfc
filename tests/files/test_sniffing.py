import pytest

from gridlens.engine.files.guess import guess_columns
from gridlens.engine.files.options import Ambiguous, ReadOptions
from gridlens.engine.files.read import preview, read_table, table_from_text
from gridlens.engine.messages import GridLensError

COMMAS = "1.5,2.25\n3.5,-4.5\n7.25,8.5\n2.5,1.75\n"
SPACES = COMMAS.replace(",", " ")
POINTS = [[1.5, 2.25], [3.5, -4.5], [7.25, 8.5], [2.5, 1.75]]
NAMELESS = ("column 1", "column 2")


def read(text, **reading):
    return table_from_text(text, "table", ReadOptions(**reading))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("x,y\r" + COMMAS.replace("\n", "\r"), ("x", "y")),
        ("x,y\r\n\r\n" + COMMAS + "   \n\n", ("x", "y")),
        ("sep=,\nx,y\n" + COMMAS, ("x", "y")),
        ("Version,2\nOrigin,abc\nx,y\n" + COMMAS, ("x", "y")),
        ("Origin,0,0\nname,x,y\n" + "".join(f"a,{row}\n" for row in COMMAS.split()), ("x", "y")),
        ("Details,Values\nx,y\nm,km\n" + COMMAS, ("x", "y")),
        ("x,y\n#m,m\n" + COMMAS, ("x", "y")),
        ("x,y\n" + COMMAS.replace("\n", ",\n"), ("x", "y")),
        ("x,y,\n" + COMMAS, ("x", "y")),
        ("x, y\n" + COMMAS.replace(",", ", "), ("x", "y")),
        ("x|y\n" + COMMAS.replace(",", "|"), ("x", "y")),
        ("x,y\n" + COMMAS.replace("\n7", "\n# checked, so far\n7"), ("x", "y")),
        ("% note\n% x y\n" + SPACES, ("x", "y")),
        ("//X Y\n" + SPACES, ("X", "Y")),
        ("x (m) y (m)\n" + SPACES, ("x (m)", "y (m)")),
        ("x\t\ty\n" + SPACES.replace(" ", "\t\t").replace("\t-", "-"), ("x", "y")),
        ("x y\n" + "".join(f'"{n}" {x} {y}\n' for n, (x, y) in enumerate(POINTS)), ("x", "y")),
        ("4\n" + SPACES, NAMELESS),
        ("ply\nelement vertex 4\nend_header\n" + SPACES, NAMELESS),
        ("# note\n" * 5000 + "x,y\n" + COMMAS, ("x", "y")),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_the_table_is_found_without_remark(text, names):
    table = read(text)
    columns = guess_columns(table)
    assert tuple(table.names[column] for column in columns) == names
    assert table.numbers(columns).tolist() == POINTS
    assert not table.notices
    assert read(text, **table.reading.given()).header == table.header


@pytest.mark.parametrize("header", ["0,1", "2020,2021", "x,y\nunknown,unknown"])
def test_a_header_line_that_could_be_a_row_gets_a_notice(header):
    table = read(f"{header}\n{COMMAS}")
    assert table.row_count == 4
    assert "read as part of the header" in table.notices[0].text


@pytest.mark.parametrize("first", ["0,1", "2020,2021", ",", "NA,NA", "#N/A,#N/A", "abc,2", "1.5"])
def test_an_odd_first_row_stays_a_row(first):
    table = read(f"x,y\n{first}\n{COMMAS}")
    assert (table.names, table.row_count) == (("x", "y"), 5)


@pytest.mark.parametrize("footer", ["Total,14.75", "\nSource: a survey", "合计,8\n,\n,"])
def test_totals_and_notes_below_the_table_are_no_points(footer):
    table = read(f"x,y\n{COMMAS}{footer}\n")
    assert [row for row in table.numbers([0, 1]).tolist() if row[1] == row[1]] == POINTS
    [notice] = table.notices
    assert "totals or notes" in notice.text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no rows"),
        ("x,y\n", "no rows"),
        ("x,y\n1,5,2,25\n3,5,4,75\n", "Line 2 does not fit.*it has 4"),
        (f"x y\n{SPACES}1.5\n{SPACES}", "Line 6 does not fit"),
        ('n\tx\ty\n"\t1\t2\nb\t3\t4\n"\t5\t6\nc\t7\t8\n', "Line 2 opens a quote"),
    ],
)
def test_rows_that_do_not_line_up_are_refused(text, cause):
    with pytest.raises(Ambiguous, match=cause):
        read(text)


def test_the_users_choices_overrule_what_was_found():
    assert read(COMMAS, header=1).names == ("1.5", "2.25")
    assert read("0,1\n" + COMMAS, header=0).row_count == 5
    assert read(COMMAS, skip=2).row_count == 2
    assert read("1,5 2,25\n", separator="comma").rows([0]) == [["1", "5 2", "25"]]
    assert read('x,y\n"1,234",2\n', decimal="point").numbers([0]).tolist() == [[1234]]
    assert read('x,y\n"1,234",2\n', decimal="comma").numbers([0]).tolist() == [[1.234]]


def test_lines_count_titles_blanks_comments_and_breaks_in_cells(tiny_blocks):
    table = read('Title\n\nname,x,y\n"a\r\nb",1,2\n\n# note\nc,3,4\nd,oops,6\ne,7,8')
    assert table.lines([3, 0, 1, 2]) == [10, 4, 8, 9]
    assert table.rows([3, 0]) == [["e", "7", "8"], ["a\r\nb", "1", "2"]]
    with pytest.raises(GridLensError, match="Line 9, “x”: 'oops' is not a number"):
        table.numbers(["x", "y"])


def test_a_preview_shows_the_cells_that_do_not_fit():
    shown = preview("x,y\n1,2\n3,4,5\n6,7\n8,9\n")
    assert shown.names == ("x", "y", "column 3")
    assert shown.rows[:2] == [["1", "2", ""], ["3", "4", "5"]]
    assert shown.reading == ReadOptions(separator="comma", skip=0, header=1)


def test_pasted_text_is_saved_as_it_came():
    text = "Survey\r\nx\ty\r\n1,5\t2\r\n\r\n3\t4,25"
    assert read(text).to_text() == text


@pytest.mark.parametrize("line", ["a line", "", "1 2 3", "a,b;c"])
@pytest.mark.parametrize("row", [0, 2, 40])
def test_a_quoted_cell_may_hold_20_000_line_breaks(line, row, open_text, export):
    cell, rows = f"{line}\n" * 20_000, [f"a,{at}.5,{at % 7}\n" for at in range(41)]
    rows[row] = f'"{cell}",1.5,2\n'
    table = open_text("note,x,y\n" + "".join(rows))
    assert (table.row_count, table.rows([row])) == (41, [[cell, "1.5", "2"]])
    assert f'"{cell}",1.5,2,{row - 1}\n' in export(table).read_text()


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".parquet"])
def test_a_name_that_starts_like_a_comment_is_a_row_in_every_export(suffix, open_text, export):
    rows = "".join(f"shop,{row}\n" for row in COMMAS.split())
    table = open_text(f"name,x,y\n# 12 Main St,,\n{rows}% Arabica,,\n# a note\n{rows}")
    names = read_table(export(table, "out" + suffix)).categories("name")[1]
    assert (table.row_count, names) == (10, ("# 12 Main St", "shop", "% Arabica"))
    assert open_text(f"x,y\n{COMMAS}# a padded note,\n{COMMAS}").row_count == 8
