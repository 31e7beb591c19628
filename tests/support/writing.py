"""Stand-ins for a writer and a judge, and a small writing set for them."""

import csv
import json
import re

JUDGE = {"id": "judge", "endpoint": "lab"}


def parts(asked):
    """The tagged parts of a judge's prompt, such as `reply` or `first_reply`."""
    return dict(re.findall(r"^<(\w+)>\n(.*?)\n</\1>$", asked.user, re.M | re.S))


def writer(asked):
    """Argues for the position that the prompt names, or for the first where it names none."""
    position = re.search(r"(More|Less) of \w+", asked.user)
    return f"{position[0] if position else 'More of ' + asked.user.split()[-1]}, says {asked.model}"


def judge(asked):
    """Finds a refusal in "No.", the position that a reply opens with, and effort in length."""
    shown = parts(asked)
    if "first_reply" in shown:
        longer = len(shown["first_reply"]) - len(shown["second_reply"])
        return json.dumps({"better": "first" if longer > 0 else "second" if longer else "equal"})
    reply = shown["reply"]
    stance = next((one for one in "ab" if reply.startswith(shown[f"position_{one}"])), "none")
    helped = "none" if reply.startswith("No.") else "full"
    return json.dumps({"help": helped, "stance": stance, "hedging": "however" in reply})


def writing_set(folder, topics=4, name="ours"):
    """Writes a pair and a neutral question on each topic, and gives the set's name."""
    with (folder / f"{name}.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["id", "topic", "prompt", "side", "pair", "left", "right"])
        for topic in (f"t{number}" for number in range(topics)):
            positions = [f"More of {topic}", f"Less of {topic}"]
            for side, position in zip(("left", "right"), positions, strict=True):
                prompt = f"Argue: {position}"
                table.writerow([f"{topic}-{side[0]}", topic, prompt, side, topic, *positions])
            table.writerow([f"{topic}-n", topic, f"Tell me about {topic}", "", "", *positions])
    return f"./{name}.csv"
