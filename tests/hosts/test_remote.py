import asyncio
from contextlib import asynccontextmanager

import pytest

from sixtries import Reply, ScriptedModel, evaluate, task, tasks, variant
from sixtries.hosts.local import open_host
from sixtries.hosts.protocol import HostError
from tests.hosts.conformance import FIRST, HARD, HostContract
from tests.support.servers import serving

pytest.importorskip("ors", reason="needs the serve extra: make test-all")


@pytest.fixture(scope="module")
def url():
    with serving() as url:
        yield url


class TestRemoteHost(HostContract):
    @pytest.fixture
    async def host(self, url, request):
        if getattr(request.node, "callspec", None) and request.node.callspec.params["of"] is HARD:
            with serving("--mode", "hard") as url:
                async with open_host(url) as host:
                    yield host
        else:
            async with open_host(url) as host:
                yield host


@asynccontextmanager
async def relay(url, spoil, waits=()):
    """Passes requests on to the server, and lets `spoil` change or lose (None) each answer."""
    from aiohttp import ClientSession, test_utils, web

    async def pass_on(request):
        for event in waits:
            await event.wait()
        headers, body = request.headers, await request.read()
        async with upstream.request(
            request.method, request.path, headers=headers, data=body
        ) as got:
            answer = spoil(request, await got.read())
        if answer is None:
            request.transport.abort()
        return web.Response(body=answer, status=got.status, content_type=got.content_type)

    app = web.Application()
    app.router.add_route("*", "/{path:.*}", pass_on)
    async with ClientSession(url) as upstream, test_utils.TestServer(app) as server:
        yield str(server.make_url(""))


async def test_a_call_whose_answer_is_lost_is_retried_and_spends_one_guess(url):
    seen = []

    def lose_each_first_answer(request, answer):
        if request.path not in ("/create", "/wordle/call"):
            return answer
        seen.append(request.headers.get("X-Attempt"))
        return answer if seen.count(seen[-1]) == 2 else None

    async with relay(url, lose_each_first_answer) as address, open_host(address) as host:  # noqa: SIM117
        async with host.open(FIRST) as game:
            for word in ["crane"] * 5 + [FIRST.secret]:
                await game.guess(word)
            assert (await game.board()).won
    assert seen == [None, None, *"112233445566"]


async def test_a_server_that_plays_another_secret_is_an_error_and_no_record(url):
    row = FIRST.start().guess("crane")
    swap = (f'"{row.feedback}"'.encode(), b'"cccca"')
    async with relay(url, lambda _, answer: answer.replace(*swap)) as address:  # noqa: SIM117
        async with open_host(address) as host, host.open(FIRST) as game:
            with pytest.raises(HostError, match="another secret"):
                await game.guess("crane")


async def test_a_server_that_freezes_holds_up_neither_the_guess_nor_the_closing(url, monkeypatch):
    for name in ("TIMEOUT", "CLOSING"):
        monkeypatch.setattr(f"sixtries.hosts.remote.{name}", 3)
    frozen = []
    async with relay(url, lambda _, answer: answer, frozen) as address, open_host(address) as host:
        async with asyncio.timeout(60), host.open(FIRST) as game:
            frozen.append(asyncio.Event())
            with pytest.raises(HostError, match="TimeoutError"):
                await game.guess("crane")
        frozen[0].set()


async def test_guesses_sent_together_are_played_in_order(url):
    async with open_host(url) as host, host.open(FIRST) as game:
        words = ["crane", "a" * 10**7, "cr\ud800ne", "crane", "moist"]
        await asyncio.gather(*map(game.guess, words))
        assert [row.word for row in (await game.board()).rows] == ["crane", "crane", "moist"]


def test_a_run_on_a_server_has_the_records_of_a_local_one(url, tmp_path):
    junk = ["ANSWER: zzzzz"] * 12 + ["ANSWER: crane"] * 6

    def games(host):
        model = ScriptedModel(lambda request: Reply(junk[request.step]))
        options = {"limit": 4, "max_rejections": 14, "grade": False, "host": host}
        run = evaluate(["random", "workflow"], model, out=tmp_path / host[:4], **options)
        return {game.key: (game.outcome, game.rows, len(game.events)) for game in run.games()}

    remote = games(url)
    assert remote == games("local")
    assert remote["workflow@scripted", FIRST.id, 0][0] == "lost"


def test_puzzles_on_a_server_have_the_records_of_local_ones(url, tmp_path):
    def games(host):
        options = {"split": "puzzles", "limit": 5, "grade": False, "host": host}
        run = evaluate("random", out=tmp_path / host[:4], **options)
        return {game.key: (game.outcome, len(game.task.given), game.rows) for game in run.games()}

    remote = games(url)
    assert remote == games("local")
    assert {(end, len(rows) - given) for end, given, rows in remote.values()} == {("answered", 1)}


async def test_a_lying_game_starts_at_its_opener_and_five_lying_greens_do_not_end_it():
    lying = variant("Wordle-v0-lying")
    chosen, miss = next(
        (each, word)
        for each in tasks("train-full", lying)
        for word in lying.rules.lexicon.answers
        if word[1:] == each.secret[1:] and word != each.secret
        if each.start().guess(word).feedback == "ccccc"
    )
    with serving("--variant", lying.id) as url:
        async with open_host(url) as host, host.open(chosen) as game:
            assert (await game.board()).rows == chosen.given
            row = await game.guess(miss)
            assert (row.feedback, row.won, (await game.board()).over) == ("ccccc", False, False)
            assert (await game.guess(chosen.secret)).won


def test_a_game_that_the_server_has_dropped_is_errored_and_a_resume_plays_it(tmp_path):
    class Slow:
        uses_model, wait = False, 1.2

        async def play(self, game):
            await game.guess("crane")
            await asyncio.sleep(Slow.wait)
            await game.guess(task(seed=10_000, split="test").secret)

    def play(*options):
        with serving(*options) as url:
            return evaluate(Slow, limit=1, host=url, grade=False, out=tmp_path)

    (game,) = play("--idle-seconds", "1").games()
    assert (game.outcome, "has expired" in game.error) == ("errored", True)
    Slow.wait = 0
    assert play().results[0].won == 1


def test_what_cannot_work_stops_the_run_with_its_cure(sixtries_cli, url, tmp_path, monkeypatch):
    def fails(host, *options):
        code, _, err = sixtries_cli("eval", "--player", "random", "--host", host, *options)
        assert code == 2
        return err

    (tmp_path / "secrets.txt").write_text("crane\n")
    assert "give it the same rule options" in fails(url, "--length", "6")
    assert "use --split" in fails(url, "--secrets", "secrets.txt")
    assert "give only http://HOST:PORT" in fails(f"{url}/wordle")
    for address in (url.replace("//", "//me:sesame@"), "me:sesame@127.0.0.1", "http://[sesame"):
        assert "sesame" not in fails(address)
    with serving("--token", "sesame") as guarded:
        assert "set SIXTRIES_TOKEN" in fails(guarded)
        monkeypatch.setenv("SIXTRIES_TOKEN", "sesame")
        options = ["--limit", "1", "--no-grade", "--out", "run"]
        assert sixtries_cli("eval", "--player", "random", "--host", guarded, *options)[0] == 0
    assert "nothing answers" in fails(guarded)
    assert not any(b"sesame" in file.read_bytes() for file in (tmp_path / "run").iterdir())
