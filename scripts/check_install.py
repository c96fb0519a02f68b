"""Install the base and each extra as a user would, and have it do its main job.

    python scripts/check_install.py [base] [EXTRA]... [llm,mcp]

Each goes into a clean venv outside the checkout, once from a wheel and once from a git URL.
It needs git and the `dev` extra. `browser` needs Chrome or Chromium, and `local` and `train`
need SmolLM2-135M, which `make models` fetches. Hosted models are a stand-in on loopback.
`llm,mcp` is the pair that outside agents need.
`vllm` needs a GPU, so it is only resolved, beside each extra that loads a model.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from uv import find_uv_bin

ROOT = Path(__file__).resolve().parents[1]
EXAMPLES = ROOT / "examples" / "adapters"
SMOL = "hf:HuggingFaceTB/SmolLM2-135M-Instruct"
OLDEST_VLLM = (0, 23)  # that TRL supports. In a conflict a resolver falls back to far older ones
ONE_GAME = ["--variant", "Wordle-v0", "--limit", "1", "--no-grade"]

sys.path.insert(0, str(ROOT))
from tests.support.stand_in import Say, StandIn  # noqa: E402

MCP = """
import asyncio, sys, mcp
async def main():
    server = mcp.StdioServerParameters(command=sys.executable, args=["-m", "sixtries", "mcp"])
    async with mcp.Client(server) as client:
        await client.call_tool("new_game")
        print((await client.call_tool("guess_word", {"word": "crane"})).content[0].text)
asyncio.run(main())
"""
AGENT = f"""
import sys
sys.path.append({str(ROOT / "tests" / "support")!r})
import bare_agent
bare_agent.play()
"""
SB3 = """
import gymnasium
from sb3_contrib import MaskablePPO
from sixtries.adapters.gymnasium.sb3 import SB3VecEnv
envs = SB3VecEnv(gymnasium.make_vec("sixtries/Wordle-v0-hardcore", num_envs=8))
print(MaskablePPO("MultiInputPolicy", envs, n_steps=8).learn(64).num_timesteps, "steps")
"""
TRL = """
from sixtries.adapters.trl import WordleEnv, dataset
from trl import GRPOTrainer
env = WordleEnv()
env.reset(**dataset("train")[0])
print(env.guess_word("crane"))
"""


class Venv:
    def __init__(self, folder: Path, requirement: str, pins: list[Path]) -> None:
        self.folder, self.bin = folder, folder / ("Scripts" if os.name == "nt" else "bin")
        uv("venv", "--python", sys.executable, folder)
        uv("pip", "install", "--python", folder, *(f"--constraint={p}" for p in pins), requirement)

    def run(self, program: str, *arguments: object, expect: str = "") -> str:
        command = [self.bin / program, *map(str, arguments)]
        variables = {name: text for name, text in os.environ.items() if "_API_KEY" not in name}
        variables |= {"SIXTRIES_CACHE": str(self.folder), "HF_HUB_OFFLINE": "1"}
        variables |= dict.fromkeys(("LOCAL_API_KEY", "RAY_AUTH_TOKEN"), "unused")
        done = subprocess.run(
            command, cwd=self.folder, env=variables, capture_output=True, text=True
        )
        if done.returncode or expect not in done.stdout:
            sys.exit(f"{command} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
        return done.stdout

    def plays(self, *options: object) -> dict:
        (result,) = json.loads(self.run("sixtries", "eval", *options, "--json"))["results"]
        if result["partial"]:
            sys.exit(f"eval {options} left games unplayed: {result['warnings']}")
        return result


def uv(*arguments: object) -> None:
    # Where pip is told of a folder of wheels, as for a CPU build of torch, so is uv.
    links = (
        {"UV_FIND_LINKS": os.environ["PIP_FIND_LINKS"]} if "PIP_FIND_LINKS" in os.environ else {}
    )
    command = [find_uv_bin(), "--quiet", *map(str, arguments)]
    subprocess.run(command, check=True, env=os.environ | links)


def committed(repository: Path) -> Path:
    """A repository of the files as they stand, so that the check covers what is not committed."""
    git = ["git", f"--git-dir={repository}", f"--work-tree={ROOT}", "-c", "commit.gpgsign=false"]
    git += ["-c", "user.name=check", "-c", "user.email=check@localhost"]
    subprocess.run(["git", "init", "--quiet", "--bare", repository], check=True)
    for step in (["add", "--all"], ["commit", "--quiet", "--no-verify", "--message", "Check"]):
        subprocess.run([*git, *step], check=True, cwd=ROOT)
    return repository


def do_main_job(extra: str, venv: Venv, model: str) -> None:
    match extra:
        case "base":
            assert venv.plays("--player", "optimal", "--limit", "4", "--out", "run")["won"] == 4
            assert (venv.folder / "run" / "report.html").stat().st_size > 100_000
        case "llm":
            venv.plays("--model", "scripted", "--base-url", model, *ONE_GAME)
        case "local":
            venv.plays("--model", SMOL, "--max-tokens", "4", "--max-steps", "1", *ONE_GAME)
        case "serve":
            command = [venv.bin / "sixtries", "serve", "--port", "0"]
            with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
                try:
                    url = server.stdout.readline().split()[3].rstrip(",")
                    venv.plays("--player", "random", "--host", url, *ONE_GAME)
                finally:
                    server.terminate()
        case "mcp":
            venv.run("python", "-c", MCP, expect="CRANE -> ")
        case "llm,mcp":
            (venv.folder / "agent.py").write_text(AGENT, "utf-8")
            agent = ["--agent", f"mine={shlex.quote(str(venv.bin / 'python'))} agent.py"]
            result = venv.plays(*agent, "--model", "scripted", "--base-url", model, *ONE_GAME)
            assert (result["lost"], result["tokens"]) == (1, 6 * sum(Say().tokens)), result
        case "browser":
            venv.plays("--player", "random", "--host", "browser", *ONE_GAME)
        case "gymnasium":
            venv.run("python", EXAMPLES / "gymnasium_masks.py", expect=" wins")
        case "rl":
            venv.run("python", ROOT / "examples" / "first_policy.py", "--games", 64, expect="curve")
            venv.run("python", "-c", SB3, expect="64 steps")
        case "textarena":
            venv.run("python", EXAMPLES / "textarena_loop.py", expect="reward -1")
        case "trl":
            venv.run("python", "-c", TRL, expect="CRANE -> ")
        case "train":
            teaching = ["--teacher", "fitting", "--games", "1", "--out", "games.jsonl"]
            venv.run("sixtries", "export", "conversations", *teaching)
            brief = ["--steps", "1", "--batch", "1", "--layers", "1", "--out", "trained"]
            venv.run("sixtries", "train", "sft", "games.jsonl", "--model", SMOL, *brief)
            assert (venv.folder / "trained" / "model.safetensors").exists()
        case "verifiers":
            client = ["--client.base-url", model, "--client.api-key-var", "LOCAL_API_KEY"]
            venv.run("vf-eval", "sixtries-wordle", "-n", "1", *client, "--no-push", "--no-rich")
            assert '"won"' in next(venv.folder.rglob("traces.jsonl")).read_text("utf-8")
        case "openenv":
            venv.run("python", "-c", "from sixtries.adapters.openenv import make_app; make_app()")
        case "inspect":
            where = ["--model", "openai-api/local/scripted", "--model-base-url", model]
            venv.run("inspect", "eval", "sixtries/wordle", *where, "--limit", "1", expect="won")
        case "ray":
            venv.plays("--player", "random", "--ray", "local", *ONE_GAME)
        case _:
            sys.exit(f"there is no check of an extra called {extra}")


def resolve_beside_vllm(wheel: str, scratch: Path) -> None:
    wanted, found = scratch / "wanted.txt", scratch / "found.txt"
    for extras, other in (("train,vllm", ""), ("trl", "trl[vllm]"), ("local", "vllm")):
        wanted.write_text(f"sixtries[{extras}] @ {wheel}\n{other}\n", "utf-8")
        found.unlink(missing_ok=True)  # or its versions would be preferred
        uv("pip", "compile", "--python-platform=x86_64-manylinux_2_35", wanted, "-o", found)
        (version,) = re.findall(r"^vllm==(\d+)\.(\d+)", found.read_text("utf-8"), re.MULTILINE)
        said = f"sixtries[{extras}] resolves with vLLM {'.'.join(version)}"
        if tuple(map(int, version)) < OLDEST_VLLM:
            sys.exit(f"{said}, which is too old")
        print(said, flush=True)


def main(extras: list[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch, StandIn([Say()]) as model:
        uv("build", "--wheel", "--out-dir", scratch, ROOT)
        sources = {
            "wheel": next(Path(scratch).glob("*.whl")).as_uri(),
            "git": f"git+{committed(Path(scratch, 'repository')).as_uri()}",
        }
        # Numba keys its cache by a source's path and content, so one compilation serves every venv.
        folder, os.environ["NUMBA_CACHE_DIR"] = Path(scratch, "venv"), str(Path(scratch, "kernels"))
        for extra in extras:
            if extra == "vllm":
                resolve_beside_vllm(sources["wheel"], Path(scratch))
                continue
            name = "sixtries" if extra == "base" else f"sixtries[{extra}]"
            pins = [] if extra in ("verifiers", "openenv") else [ROOT / "constraints.txt"]
            for kind, url in sources.items():
                started = time.monotonic()
                do_main_job(extra, Venv(folder, f"{name} @ {url}", pins), model.url)
                shutil.rmtree(folder)
                print(f"{name} from {kind}: works ({time.monotonic() - started:.0f} s)", flush=True)


if __name__ == "__main__":
    import tomllib

    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = [extra for extra in project["optional-dependencies"] if extra != "dev"]
    main(sys.argv[1:] or ["base", *extras, "llm,mcp"])
