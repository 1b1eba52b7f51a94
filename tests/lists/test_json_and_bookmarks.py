"""JSON, JSON Lines and browser bookmarks."""

import json

import pytest

from crawler.model.errors import BadInput

A, B, C = (f"https://example.com/{name}" for name in "abc")
CHROME = {
    "checksum": "0",
    "roots": {
        "bookmark_bar": {"type": "folder", "children": [{"name": C, "url": A}, {"children": [{"url": B}]}]},
        "other": {"type": "folder", "children": []},
    },
}
FIREFOX = {
    "type": "text/x-moz-place-container",
    "children": [{"children": [{"title": "\ud83d", "uri": A, "iconUri": C}, {"uri": B}]}, {"title": "empty"}],
}


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    "document",
    [
        [A, B],
        [A, {"url": B}],
        {"name": "mine", "tags": ["x"], "urls": [A, B]},
        {"news": [A], "blogs": [B], "images": [C]},
        {"home": A, "about": B},
        {A: {"seen": True}, B: {}},
        {"one": {"url": A, "source": C}, "two": {"url": B}},
        {"data": {"items": [{"link": A, "author": {"url": C}}, {"link": B, "image": {"url": C}}]}},
        [{"topic": "x", "links": [A, B]}],
        [["title", "url"], ["x", A], ["y", B]],
        [[A], [B]],
        {"name": ["Shop.com", "x"], "url": [A, B]},
        {"URL": {"0": A, "1": B}, "source": {"0": C, "1": C}},
        {"homepage": [A], "blog": [B]},
        CHROME,
        FIREFOX,
    ],
)
def test_json_of_any_usual_shape_gives_its_pages(start, document, indent):
    found = start("-", stdin=json.dumps(document, indent=indent).encode())
    assert (found.urls, found.unusable) == ([A, B], [])


def test_objects_printed_one_after_another_are_records(read):
    assert read("\n".join(json.dumps({"url": url}, indent=1) for url in (A, B))).urls == [A, B]


def test_unusable_elements_are_reported_by_position(read):
    found = read(json.dumps({"next": C, "items": [{"url": A}, {"url": None}, 7]}), "list.json")
    assert [str(line) for line in found.unusable] == [
        'list.json[items][1]: "{"url": null}" has nothing in the field "url"',
        'list.json[items][2]: "7" is not a URL',
        f'list.json[next]: "{C}" is outside the array of URLs',
    ]


def test_a_broken_json_line_does_not_stop_the_rest(read):
    found = read(f'{{"url": "{A}"}}\n\n{{"url": \n{{"url": "{B}"}}\n')
    assert (found.urls, [line.line for line in found.unusable]) == ([A, B], [3])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f'[\n"{A}",\n"{B}', "not valid JSON.*line 3"),
        (json.dumps([{"old": A, "new": B}]), 'fields "old" and "new"'),
        pytest.param("[" * 5000 + "]" * 5000, "levels", id="deep"),
    ],
)
def test_broken_or_ambiguous_json_is_refused(read, content, message):
    with pytest.raises(BadInput, match=message):
        read(content, "list.json")


def test_a_bookmark_export_gives_links_and_not_icons(read):
    found = read(
        "<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><p>\n<DT><H3>Folder</H3>\n"
        f'<DT><A HREF="{A}?x=1&amp;y=2&copy=3" ICON_URI="{C}" ICON="data:image/png;base64,AA">{C}</A>\n'
        '<DT><A HREF="javascript:void(0)">Tool</A>\n</DL>'
    )
    assert found.urls == [f"{A}?x=1&y=2&copy=3"]
    assert [(line.line, line.reason) for line in found.unusable] == [(5, "is not http or https")]


@pytest.mark.parametrize("content", ['[\n  "{0}",\n  "{1}"\n]\n', '{{"url": "{0}"}},\n{{"url": "{1}"}},\n'])
def test_json_lines_may_be_an_array_or_rows_cut_from_one(read, content):
    assert read(content.format(A, B), "list.jsonl").urls == [A, B]


def test_joined_json_lines_may_each_start_with_a_byte_order_mark(read):
    assert read("".join(f'\ufeff{{"url": "{url}"}}\n' for url in (A, B)), "list.jsonl").urls == [A, B]
