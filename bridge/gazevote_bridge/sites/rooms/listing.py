"""Makes up one room. Facts are drawn first, and the rent, the prose and the pictures follow from them."""

from random import Random

from gazevote_bridge.sites.rooms.city import make_place
from gazevote_bridge.sites.site import Request, Values, load_words

WORDS = load_words("rooms")
USUAL_BUDGET = 800
MAX_PERCENT_OF_BUDGET = 110


def make_listing(request: Request) -> Values:
    rng = request.random("room")
    room = _affordable_room(rng, request.budget)
    room |= make_place(rng, room["district"], WORDS)
    flatmates = _flatmates(rng)
    facilities = {name: rng.random() < chance for name, chance in WORDS["facilities"].items()}
    floor = rng.randrange(len(WORDS["floors"]))
    facilities["Lift"] &= floor > 0
    room |= {
        "flatmates": flatmates,
        "facilities": facilities,
        "floor": WORDS["floors"][floor],
        "flat_m2": room["size_m2"] + 24 + sum(rng.randint(12, 19) for _ in flatmates),
        "bedrooms": WORDS["numbers"][len(flatmates) + 1],
        "languages": rng.choice(WORDS["languages"]),
        "building": rng.choice(WORDS["buildings"]),
        "aspect": rng.choice(WORDS["aspects"]),
        "view": rng.choice(WORDS["views"] if floor > 1 else WORDS["views"][:1]),
        "household": rng.choice(WORDS["households"]),
        "rules": {topic: rng.choice(options) for topic, options in WORDS["rules"].items()},
        "move_in": f"{rng.choice((1, 1, 15))} {rng.choice(WORDS['months'])}",
        "term": rng.choice(WORDS["terms"]),
        "listed_days": rng.randint(2, 12),
    }
    room["adjective"] = rng.choice(WORDS["adjectives"][(room["size_m2"] > 13) + (room["size_m2"] > 19)])
    room["headline"] = rng.choice(WORDS["headlines"]).format(**room)
    room["paragraphs"] = [
        " ".join(_sentence(rng, slot, room) for slot in paragraph)
        for paragraph in WORDS["long_text" if request.long_text else "short_text"]
    ]
    return room | {"words": WORDS, "art": request.random("pictures")}


def _affordable_room(rng: Random, budget: int | None) -> Values:
    # A budget sets the whole city's price level, so that rent follows size and district at any budget.
    level = (budget or USUAL_BUDGET) / USUAL_BUDGET
    while True:
        district, size_m2, furnished = (
            rng.choice(WORDS["districts"]),
            rng.randint(10, 26),
            rng.random() < 0.55,
        )
        worth = (230 + size_m2 * district["rent_per_m2"] + 40 * furnished) * rng.uniform(0.96, 1.04)
        rent, bills, internet = (
            round(level * amount / step) * step
            for amount, step in ((worth, 5), (40 + 2.5 * size_m2, 5), (rng.randint(10, 18), 1))
        )
        total = rent + bills + internet
        if budget is None or 100 * total <= MAX_PERCENT_OF_BUDGET * budget:
            return {
                "district": district,
                "size_m2": size_m2,
                "furnished": furnished,
                "rent": rent,
                "bills": bills,
                "internet": internet,
                "total": total,
                "deposit": rent * rng.randint(1, 3),
            }


def _flatmates(rng: Random) -> list[Values]:
    count, usual_age = rng.choice((1, 2, 2, 3, 3, 3)), rng.randint(22, 30)
    flatmates = []
    for subject, job, pastime in zip(
        *(rng.sample(WORDS[topic], count) for topic in ("subjects", "jobs", "pastimes")), strict=True
    ):
        age = usual_age + rng.randint(-3, 3)
        flatmates.append(
            {
                "who": f"{rng.choice(('Woman', 'Man'))}, {age}",
                "work": f"{subject} student" if age < 26 else job,
                "pastime": pastime,
            }
        )
    return flatmates


def _sentence(rng: Random, slot: str, room: Values) -> str:
    """One of the slot's wordings. A slot that is named after a fact has one for false and one for true."""
    wordings: list[str] = WORDS["sentences"][slot]
    fact = (room["facilities"] | {"furnished": room["furnished"]}).get(slot)
    return (rng.choice(wordings) if fact is None else wordings[fact]).format(**room)
