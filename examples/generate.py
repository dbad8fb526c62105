"""Writes the made-up example files beside this script, or into the folder given. Always the same bytes."""

import csv
import random
import sys
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta
from pathlib import Path

# Price, margin, and the chance of being bought on a whim.
PRODUCTS = {
    "milk": (1.15, 0.08, 0.26),
    "bread": (1.60, 0.15, 0.20),
    "bananas": (1.10, 0.12, 0.15),
    "eggs": (2.70, 0.15, 0.12),
    "apples": (2.20, 0.20, 0.11),
    "yogurt": (1.40, 0.25, 0.09),
    "potatoes": (1.90, 0.18, 0.08),
    "orange juice": (2.60, 0.25, 0.07),
    "chocolate": (2.10, 0.35, 0.07),
    "butter": (2.40, 0.15, 0.04),
    "jam": (2.90, 0.35, 0.01),
    "coffee": (6.50, 0.35, 0.06),
    "tea": (3.10, 0.40, 0.04),
    "biscuits": (1.70, 0.35, 0.04),
    "cereal": (3.40, 0.30, 0.02),
    "pasta": (1.30, 0.25, 0.03),
    "tomato sauce": (2.20, 0.30, 0.02),
    "parmesan": (5.80, 0.35, 0.01),
    "basil": (1.50, 0.40, 0.01),
    "olive oil": (8.90, 0.25, 0.02),
    "red wine": (11.50, 0.35, 0.03),
    "brie": (4.60, 0.35, 0.01),
    "crackers": (1.90, 0.35, 0.02),
    "grapes": (3.20, 0.25, 0.03),
    "beer": (7.20, 0.20, 0.05),
    "tortilla chips": (2.10, 0.40, 0.02),
    "salsa": (2.50, 0.40, 0.005),
    "avocados": (2.80, 0.25, 0.02),
    "limes": (1.20, 0.30, 0.01),
    "flour": (1.20, 0.15, 0.01),
    "sugar": (1.30, 0.10, 0.02),
    "salmon": (9.40, 0.25, 0.02),
    "lemons": (1.30, 0.30, 0.02),
    "dill": (1.40, 0.40, 0.003),
    "sausages": (4.30, 0.25, 0.02),
    "charcoal": (6.90, 0.40, 0.0),
    "mustard": (1.80, 0.35, 0.01),
    "espresso machine": (129.00, 0.25, 0.0),
    "coffee beans": (9.80, 0.40, 0.01),
    "descaler": (5.90, 0.55, 0.0),
}

# Why people come in: how often, and the chance of each product on such a trip.
ERRANDS = {
    "toast": (0.16, {"bread": 0.95, "butter": 0.65, "jam": 0.5}),
    "breakfast": (0.10, {"cereal": 0.9, "milk": 0.85, "bananas": 0.4}),
    "pasta night": (0.12, {"pasta": 0.95, "tomato sauce": 0.8, "parmesan": 0.55, "basil": 0.35}),
    "cheese board": (0.06, {"brie": 0.9, "red wine": 0.75, "crackers": 0.7, "grapes": 0.45}),
    "match day": (0.07, {"tortilla chips": 0.9, "salsa": 0.75, "beer": 0.65, "avocados": 0.3, "limes": 0.3}),
    "baking": (0.06, {"flour": 0.95, "sugar": 0.75, "eggs": 0.75, "butter": 0.6}),
    "tea time": (0.07, {"tea": 0.85, "biscuits": 0.75}),
    "fish supper": (0.04, {"salmon": 0.95, "lemons": 0.7, "dill": 0.55, "potatoes": 0.5}),
    "barbecue": (0.03, {"sausages": 0.9, "charcoal": 0.8, "mustard": 0.5, "beer": 0.6}),
}
LOCAL_TASTE = {"Harbour": "fish supper", "Old Town": "cheese board", "Station": "match day"}
# What a customer who takes up espresso buys on later visits, in this order.
ESPRESSO_STEPS = ["espresso machine", "coffee beans", "descaler"]

Row = Sequence[object]


def shopping_trip(rng: random.Random, favourite: str = "") -> list[str]:
    basket = [product for product, (_, _, whim) in PRODUCTS.items() if rng.random() < whim * 0.8]
    for errand, (share, products) in ERRANDS.items():
        if rng.random() < share * (2.5 if errand == favourite else 1):
            basket += [product for product, chance in products.items() if rng.random() < chance]
    return sorted(dict.fromkeys(basket), key=lambda _: rng.random()) or shopping_trip(rng, favourite)


def baskets(rng: random.Random) -> Iterator[Row]:
    return (shopping_trip(rng) for _ in range(2000))


def visits(rng: random.Random) -> Iterator[tuple[date, str, str, list[str]]]:
    for customer in range(1, 301):
        store = list(LOCAL_TASTE)[customer % len(LOCAL_TASTE)]
        steps = list(ESPRESSO_STEPS) if rng.random() < 0.2 else []
        day = date(2025, 1, 1)
        for _ in range(2 + int(rng.random() * 7)):
            day += timedelta(days=1 + int(rng.random() * 44))
            step = [steps.pop(0)] if steps and rng.random() < 0.8 else []
            products = dict.fromkeys(shopping_trip(rng, LOCAL_TASTE[store]) + step)
            yield day, f"C{customer:03}", store, list(products)


def orders(rng: random.Random) -> Iterator[Row]:
    yield "order", "date", "customer", "store", "product", "quantity", "price"
    for order, (day, customer, store, products) in enumerate(sorted(visits(rng)), 1001):
        for product in products:
            price = PRODUCTS[product][0]
            quantity = -1 if rng.random() < 0.005 else 1 + int(3 * rng.random() ** 3) * (price < 20)
            yield order, day, customer, store, product, quantity, f"{price:.2f}"


def products(rng: random.Random) -> Iterator[Row]:
    yield "product", "price", "profit"
    for product, (price, margin, _) in sorted(PRODUCTS.items()):
        yield product, f"{price:.2f}", f"{price * margin:.2f}"


def cutting(rng: random.Random) -> Iterator[Row]:
    """Turning trials. Roughness follows feed squared and falls with speed; wear rises with speed."""
    yield "material", "tool", "coolant", "shift", "speed", "feed", "depth", "roughness", "wear"
    hardness = {"aluminium": 0.5, "steel": 1.0, "stainless": 1.5}
    toughness = {"carbide": 1.0, "coated": 1.7}
    settings = [list(hardness), list(toughness), ["dry", "flood"], ["day", "night"]]
    for _ in range(600):
        material, tool, coolant, shift = (options[int(rng.random() * len(options))] for options in settings)
        speed = 80 + 5 * int(rng.random() * 49)
        feed = (0.05, 0.1, 0.2, 0.3)[int(rng.random() * 4)]
        depth = (0.5, 1, 2)[int(rng.random() * 3)]
        heat = 1.3 if coolant == "dry" else 1
        roughness = (40 * feed**2 + 110 / speed * hardness[material] ** 0.5) * heat**0.5 + 0.04 * depth
        wear = 0.12 * (speed / 200) ** 1.5 * hardness[material] / toughness[tool] * heat * depth**0.2
        roughness, wear = (value * (0.88 + 0.24 * rng.random()) for value in (roughness, wear))
        yield material, tool, coolant, shift, speed, feed, depth, f"{roughness:.2f}", f"{wear:.3f}"


def write(path: Path, rows: Iterable[Row]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent
    for make in (baskets, orders, products, cutting):
        # Only `random()` is called, the one method whose stream Python keeps the same in every version.
        write(folder / f"{make.__name__}.csv", make(random.Random(7)))
