import gc
import json
import tracemalloc

import pytest

import sixtries
from sixtries import Episode, InputError, task, variant
from sixtries.environment.config import EnvConfig
from sixtries.environment.rollouts import RolloutWriter
from sixtries.environment.serving import Service
from sixtries.game.deals import redeal
from sixtries.game.endings import Limits
from sixtries.records.folder import RunFolder
from sixtries.records.games import Verdict
from sixtries.stats.results import load_run

OWN = variant(answers=["crane", "moist", "pudgy", "whelk", "fjord", "vixen"], guesses=["notes"])


def add(writer, chosen, stage, *words):
    episode = Episode(chosen)
    for word in (*words, chosen.secret):
        episode.guess(word)
    writer.add(chosen, Verdict.of(episode.judge, 0.0), stage)


def test_each_stage_is_a_row_of_results_which_can_be_graded_while_it_is_written(tmp_path):
    with RolloutWriter(tmp_path, player="chat", model="mine") as writer:
        for seed in (0, 1, 1):
            add(writer, task(OWN, seed), "early", "zzzzz", "notes", "notes")
            add(writer, task(OWN, seed), "late")
        early, late = sixtries.grade(tmp_path).results
        add(writer, task(seed=2), "late")
    assert (early.entry, early.won, early.partial) == ("early", 3, False)
    assert (early.faults["not_a_word"], late.faults) == (3, {})
    assert (early.loss_per_game, late.loss_per_game) == (1, 0)  # NOTES is best, but only once
    assert [each.won for each in load_run(tmp_path).results] == [3, 4]
    assert RunFolder.open(tmp_path).tasks()[2].secret == task(seed=2).secret


def test_a_second_writer_goes_on_where_a_killed_one_stopped(tmp_path):
    with RolloutWriter(tmp_path, player="chat") as writer:
        add(writer, task(), "all")
        with pytest.raises(InputError, match="another process keeps games"):
            RolloutWriter(tmp_path, player="chat")
    for name in ("tasks.jsonl", "games.jsonl"):
        with (tmp_path / name).open("a") as file:
            file.write('{"id": "cut o')
    with RolloutWriter(tmp_path, player="chat") as writer:
        add(writer, task(), "all")
        add(writer, task(seed=1), "all")
        assert writer.games == 3
    folder = RunFolder.open(tmp_path)
    assert ([game.repeat for game in folder.games()], len(folder.tasks())) == ([0, 1, 0], 2)
    with pytest.raises(InputError, match=r"max-rejections \(was 10, now 3\)"):
        RolloutWriter(tmp_path, player="chat", limits=Limits(3))


def test_an_evaluation_and_rollouts_never_share_a_folder(tmp_path):
    sixtries.evaluate(player="random", limit=1, out=tmp_path / "eval", grade=False)
    with pytest.raises(InputError, match="a run of other games"):
        RolloutWriter(tmp_path / "eval", player="chat")
    with RolloutWriter(tmp_path / "rollouts", player="chat") as writer:
        add(writer, task(), "all")
    with pytest.raises(InputError, match="host"):
        sixtries.evaluate(player="random", limit=1, out=tmp_path / "rollouts", grade=False)


@pytest.mark.parametrize("of", [OWN, variant(lexicon=OWN.rules.lexicon, lies=1)])
def test_memory_stays_flat_though_every_seed_is_new(tmp_path, of):
    with RolloutWriter(tmp_path, player="chat") as writer:
        tracemalloc.start()
        used = []
        for seed in range(3000):
            add(writer, task(of, seed), "all" if of is OWN else f"stage {seed // 100}")
            if seed in (999, 2999):
                gc.collect()  # which empties the free lists of the interpreter
                used.append(tracemalloc.get_traced_memory()[0])
        tracemalloc.stop()
    assert used[1] - used[0] < 20_000
    assert sum(each.won for each in load_run(tmp_path).results) == 3000


async def test_a_servers_puzzles_and_lying_games_are_graded_in_tables_of_their_own(
    sixtries_cli, tmp_path
):
    service = Service(EnvConfig(), tmp_path)
    puzzle, lying = sixtries.tasks("puzzles-train")[0], task("Wordle-v0-lying", 1)
    again = task("Wordle-v0-lying", 1 - len(sixtries.tasks("train-full", "Wordle-v0")))
    assert (again.secret, again.given != lying.given) == (lying.secret, True)
    best = sixtries.Engine(puzzle.variant.rules).best_guess(puzzle.board)
    for chosen, word in ((puzzle, best), (lying, lying.secret), (again, again.secret)):
        assert (await service.start({"id": chosen.id}).guess(word)).reward == 1
    service.close()
    puzzles, games = sixtries.grade(tmp_path).results
    assert (puzzles.entry, puzzles.loss_per_game) == ("games 1-1000", 0)
    assert (games.won, games.mean_score, games.puzzles) == (2, 1, None)
    of_puzzles, of_games = (
        line for line in sixtries_cli("grade", ".")[1].splitlines() if "95% CI" in line
    )
    assert ("solved" in of_puzzles, "score" in of_puzzles) == (True, False)
    assert ("solved" in of_games, "score" in of_games) == (False, True)


def test_each_deal_of_a_secret_under_lies_is_a_task_that_can_be_played_again(sixtries_cli):
    listed = task(variant(lies=1, max_guesses=9), 1)
    deals = [redeal(listed, number) for number in (0, 1, 2, 1)]
    with RolloutWriter("run", player="chat") as writer:
        for each in deals:
            add(writer, each, "all", "crane", "moist", "pudgy", "whelk")
    games = list(RunFolder.open("run").games())
    assert (len({game.task.id for game in games}), games[-1].repeat) == (3, 1)
    assert len({game.rows for game in games}) == 3
    for game in games:
        again = game.task.start()
        assert tuple(again.guess(row.word) for row in game.rows) == game.rows
    code, printed, _ = sixtries_cli(
        "export", "conversations", "--run=run", "--out=o.jsonl", "--json"
    )
    assert (code, json.loads(printed)["games"] >= 3) == (0, True)


def test_a_folder_of_rollouts_holds_the_weights(tmp_path):
    of = variant(lexicon=OWN.rules.lexicon, past=["crane", "moist"])
    with RolloutWriter(tmp_path, player="chat") as writer:
        for seed in range(30):
            add(writer, task(of, seed), "all", "notes")
    assert RunFolder.open(tmp_path).rules(of.id) == of.rules
    assert sixtries.grade(tmp_path).results[0].won == 30
