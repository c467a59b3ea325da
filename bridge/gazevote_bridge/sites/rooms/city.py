"""Where a room is. The maps and the distances in the text come from the same coordinates."""

from itertools import product
from math import ceil, dist
from random import Random

from gazevote_bridge.sites.site import Values

CITY_MAP_UNITS_PER_KM = 30
STREET_MAP_UNIT_M = 2.5
UNIVERSITY, CENTRAL_STATION = (232, 84), (186, 112)
DETOUR = 1.25  # Streets are longer than the straight line.
WALK_M_PER_MIN, BIKE_KM_PER_MIN, TRAM_KM_PER_MIN, TRAM_WAIT_MIN = 80, 0.25, 0.36, 3


def make_place(rng: Random, district: Values, words: Values) -> Values:
    """An address in the district, with its streets, what is nearby, and the way to the university."""
    home = [centre + rng.randint(-9, 9) for centre in district["at"]]
    university_km, station_km = (
        round(DETOUR * dist(home, goal) / CITY_MAP_UNITS_PER_KM, 1) for goal in (UNIVERSITY, CENTRAL_STATION)
    )
    street_xs, street_ys = _street_positions(rng, 72), _street_positions(rng, 52)
    nearby = _nearby(rng, street_xs, street_ys, words)
    stop_min = next(spot["minutes"] for spot in nearby if spot["icon"] == "tram")
    streets = [f"{name} {rng.choice(words['street_kinds'])}" for name in rng.sample(words["streets"], 2)]
    return {
        "home": home,
        "university": UNIVERSITY,
        "station": CENTRAL_STATION,
        "street": streets[0],
        "cross_street": streets[1],
        "house_number": rng.randint(2, 88),
        "university_km": university_km,
        "station_km": station_km,
        "stop_min": stop_min,
        "tram_min": stop_min + TRAM_WAIT_MIN + ceil(university_km / TRAM_KM_PER_MIN),
        "bike_min": ceil(university_km / BIKE_KM_PER_MIN),
        "walk_min": ceil(university_km * 1000 / WALK_M_PER_MIN),
        "street_xs": street_xs,
        "street_ys": street_ys,
        "street_angle": rng.randint(-16, 16),
        "nearby": nearby,
    }


def _street_positions(rng: Random, spacing: int) -> list[int]:
    """Parallel streets, unevenly spaced, of which the middle one passes the house at 0."""
    return [index * spacing + (rng.randint(-9, 9) if index else 0) for index in range(-4, 5)]


def _nearby(rng: Random, street_xs: list[int], street_ys: list[int], words: Values) -> list[Values]:
    # Blocks that stay in view however the map is turned or cropped, apart from the two under the pin.
    blocks = [block for block in product(range(2, 6), range(3, 5)) if block not in [(3, 3), (4, 3)]]
    kinds = [("tram", "Tram stop"), ("cart", "Supermarket"), ("tree", "Park"), *rng.sample(words["spots"], 2)]
    spots = []
    for (icon, name), (column, row) in zip(kinds, rng.sample(blocks, len(kinds)), strict=True):
        x = (street_xs[column] + street_xs[column + 1]) // 2
        y = (street_ys[row] + street_ys[row + 1]) // 2 + (
            0 if icon == "tree" else 16 * (1 if row > 3 else -1)
        )
        metres = int(round((abs(x) + abs(y)) * STREET_MAP_UNIT_M, -1))
        spots.append(
            {
                "icon": icon,
                "name": name,
                "block": (column, row),
                "at": (x, y),
                "metres": metres,
                "minutes": ceil(metres / WALK_M_PER_MIN),
            }
        )
    return sorted(spots, key=lambda spot: spot["metres"])
