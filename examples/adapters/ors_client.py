"""Play one task against `sixtries serve` with the official client: python ors_client.py [URL]"""

import sys

from ors.client import ORS

with ORS(sys.argv[1] if sys.argv[1:] else "http://127.0.0.1:8080") as client:
    wordle = client.environment("wordle")
    task = wordle.list_tasks("train")[0]
    with wordle.session(task) as session:
        print(session.get_prompt()[0].text)
        for word in ["crane", "moist", "pudgy", "whelk", "fjord", "vixen"]:
            output = session.call_tool("guess_word", {"word": word})
            print(output.blocks[0].text)
            if output.finished:
                break
        print("reward", output.reward)
