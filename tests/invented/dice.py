"""The choices and the vocabulary of one site.

Throughout this package, a function that takes the dice makes its choices once and returns a function that renders,
so that sibling pages share a template, as they do on a real site.
"""

import random
import string

MISLEADING = (
    *("advert", "author", "banner", "comments", "footer", "help", "icon", "image", "menu", "next", "people"),
    *("preview", "promo", "related", "search", "sidebar", "sponsor", "static", "tags", "thumb", "title", "trailer"),
)


class Dice(random.Random):
    def __init__(self, seed):
        super().__init__(seed)
        self.traits, self.used = [], set()

    def pick(self, trait, options):
        """One of the options, noted among the traits. An option that is given twice is twice as likely."""
        option = self.choice(list(options))
        self.traits.append(f"{trait}={option}")
        return option

    def chance(self, odds, trait=None):
        happens = self.random() < odds
        if happens and trait:
            self.traits.append(trait)
        return happens

    def unused(self, make):
        while (value := make()) in self.used:
            pass
        self.used.add(value)
        return value

    def word(self):
        def syllable():
            return self.choice("bdfgjklmnprstvz") + self.choice("aeiou")

        return self.unused(lambda: syllable() + syllable() + self.choice([syllable(), *"kmrz"]))

    def name(self):
        """A class, key or folder: now and then an English word that has nothing to do with the thing."""
        english = [word for word in MISLEADING if word not in self.used]
        return self.unused(lambda: self.choice(english)) if english and self.chance(0.15) else self.word()

    def phrase(self, fewest=2, most=4):
        return " ".join(self.word() for _ in range(self.randint(fewest, most))).capitalize()

    def number(self, digits=5):
        return self.unused(lambda: str(self.randrange(10 ** (digits - 1), 10**digits)))

    def token(self):
        return "".join(self.choices(string.ascii_letters + string.digits * 3, k=11))

    def shuffled(self, values):
        return self.sample(list(values), len(values))

    def address(self, *endings):
        """Turns a key into a target, with the key in the path or in the query."""
        folder, other, ending = self.name(), self.name(), self.choice(endings or [""])
        in_path = [f"/{folder}/{{}}{ending}", f"/{folder}/{{}}/{other}{ending}", f"/{folder}/{other}-{{}}{ending}"]
        return self.choice([*in_path, f"/{folder}?{other}={{}}"]).format

    def box(self, depth=1, tags=("div", "div", "section")):
        """Puts markup inside `depth` elements."""
        layers = [(self.choice(tags), f' class="{self.name()}"' * self.chance(0.8)) for _ in range(depth)]
        opening = "".join(f"<{tag}{attributes}>" for tag, attributes in layers)
        closing = "".join(f"</{tag}>" for tag, _ in reversed(layers))
        return lambda markup: markup and opening + markup + closing
