import base64
import io
import json

import pytest
from PIL import Image

import sixtries
from sixtries import Board, InputError, Message, Request, Row, Rules, ScriptedModel
from sixtries.models.encoding import size_of
from sixtries.players.pictures import FILLS, GAP, TILE, board_picture
from sixtries.records.journal import fingerprint
from tests.support.scripts import READ, WON, as_json, click, guess, play
from tests.support.stand_in import Fail, Say

CRANE = Board(Rules(), (Row("crane", "aapac"),))


def colours_in(picture, row):
    image, marks = (
        Image.open(io.BytesIO(picture.png)).convert("RGB"),
        {v: k for k, v in FILLS.items()},
    )
    corners = ((GAP + x * (TILE + GAP) + 5, GAP + row * (TILE + GAP) + 5) for x in range(5))
    return "".join(
        marks.get("#{:02x}{:02x}{:02x}".format(*image.getpixel(c)), "-") for c in corners
    )


def test_the_picture_has_the_colours_and_the_letters():
    picture = board_picture(CRANE, "zzzzz")
    assert [colours_in(picture, row) for row in (0, 1)] == ["aapac", "-----"]
    assert picture.size == Image.open(io.BytesIO(picture.png)).size
    other = board_picture(Board(Rules(), (Row("crate", "aapac"),)))
    assert len({picture, other, board_picture(CRANE)}) == 3


@pytest.mark.parametrize(
    ("player", "script"),
    [
        ("chat", ["slate", "abide"]),
        ("workflow", ["ANSWER: slate", "ANSWER: abide"]),
        ("router", ["ANSWER: slate", "SHOW CLUES", "ANSWER: abide"]),
        ("tools", [guess("slate"), guess("abide")]),
        ("tools,context=json,memory=last", [guess("slate"), guess("abide")]),
        ("agent,memory=log", [click("slate"), READ, click("abide"), WON]),
        ("agent-json", [*map(as_json, [click("slate"), READ, click("abide"), WON])]),
    ],
)
def test_every_level_gets_the_board_as_a_picture_and_none_of_it_as_text(player, script):
    record, requests = play(f"{player},feedback=image", script)
    assert record.outcome == "won" and not requests[0].pictures
    assert colours_in(requests[-1].pictures[-1], 0) == "aapac"
    told = " ".join(m.text for request in requests for m in request.messages[1:])
    assert not any(each in told for each in ("SLATE", "aapac", "yellow", "Pattern", "🟨"))
    assert all(m.role == "user" for m in requests[-1].messages if m.pictures)
    assert record.prompts() == [request.messages for request in requests]


def test_seeing_is_told_apart_from_thinking(sixtries_cli):
    script = [
        "ANSWER: crane",
        "READ: CRAME grey grey grey grey green\nANSWER: olive",  # which fits only what it read
        "READ: CRANE grey grey yellow grey green\n"
        "READ: OLIVE grey grey green grey green\nANSWER: fuzzy",
        "ANSWER: abide",
    ]
    run = sixtries.evaluate(
        "workflow,feedback=image", ScriptedModel(script), secrets=["abide"], out="run"
    )
    assert run.to_json()["results"][0]["seeing"] == {
        "pictures": 3,
        "rows": 6,
        "rows_read": 3,
        "tiles": 15,
        "misread_letters": 1,
        "misread_colours": 1,
        "guesses": 2,
        "fit_what_it_read": 1,
        "misled": 1,
        "rows_unparsed": 0,
    }
    assert "misread 7% of letters and 7% of colours" in " ".join(
        sixtries_cli("grade", "run")[1].split()
    )
    assert "Its guess does not fit what it read" in sixtries_cli("replay", "run", 1)[1]


def test_a_picture_is_in_the_fingerprint_and_is_not_counted_as_text():
    boards = (CRANE, CRANE.after(Row("abode", "ccacc")))
    one, two = (Request((Message("user", "Go", pictures=(board_picture(b),)),)) for b in boards)
    plain = Request((Message("user", "Go"),))
    assert len(set(map(fingerprint, (one, two, plain)))) == 3
    assert size_of(one) < size_of(plain) + 50


@pytest.mark.parametrize(
    "name", ["any", "openai:gpt-4.1", "anthropic:claude-sonnet-4-5", "google:gemini-2.5-flash"]
)
def test_the_picture_goes_out_in_each_providers_format(name, stand_in, tmp_path, monkeypatch):
    for variable in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GOOGLE_API_KEY"):
        monkeypatch.setenv(variable, "test-key")
    calls = [[("guess_word", json.dumps({"word": word}))] for word in ("crane", "abide")]
    server = stand_in([Say(None, calls=each) for each in calls])
    model = sixtries.open_model(name, base_url=server.url)
    run = sixtries.evaluate(
        "tools,feedback=image", model, secrets=["abide"], grade=False, out=tmp_path
    )
    sent, png = json.dumps(server.bodies[1]), board_picture(CRANE).png
    assert run.results[0].won == 1 and "image/png" in sent
    assert any(
        write(png).decode() in sent for write in (base64.b64encode, base64.urlsafe_b64encode)
    )


@pytest.mark.parametrize(
    ("status", "said"),
    [
        (400, "this model does not support image input"),
        (404, "No endpoints found that support image input"),
        (400, "messages[1]: unknown variant `image_url`, expected `text`"),
        (400, "Unsupported content part type for text-only server: image_url"),
    ],
)
def test_a_model_that_takes_no_pictures_stops_the_run(status, said, stand_in, sixtries_cli):
    server = stand_in([Say(), Fail(status, {"error": {"message": said}})])
    options = ("--base-url", server.url, "--feedback", "image", "--concurrency", 1, "--no-grade")
    code, _, error = sixtries_cli("eval", "--model", "m", *options)
    assert code == 1 and "takes no pictures" in " ".join(error.split()) and len(server.bodies) == 2


def test_letters_that_cannot_be_drawn_are_refused_before_play(tmp_path):
    greek = sixtries.variant(answers=["λόγος"], guesses=["κόσμε"])
    with pytest.raises(InputError, match="only the letters A to Z"):
        sixtries.evaluate(
            "chat,feedback=image", ScriptedModel([]), variant=greek, split="all", out=tmp_path
        )
