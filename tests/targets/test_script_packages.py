"""Published TypeScript, JavaScript, Ruby and PHP, with each language's own tools and no network."""

import json
import os
import shutil
import subprocess
from functools import cache
from pathlib import Path

import pytest

from rulec.check import check_file
from tests.targets.harness import CASES, checked, write_files
from tests.targets.large_rules import long_table, prefixes, price_grid
from tests.targets.publishing import published

pytestmark = pytest.mark.toolchain

CORPUS = Path(__file__).parents[2] / "rules"

QUOTE = """rule quote v1
import enum craft from "composed/fleet.rule"
inputs
  used   : craft
  weight : mass[g]           range >=0g <=9kg
  off    : rate[step 0.25%]  range >=0% <=50%
  sent   : date              range >=2026-01-01 <=2030-12-31
outputs
  fee : money[EURc]  round down(1EURc)
  due : date
table base
| used      | weight | -> price : money[EURc] |
| bike      | -      | 4.90EUR                |
| not: bike | -      | 20EUR                  |
define fee : money[EURc] = price * (100% - off)
define due : date = sent + 1d
"""


@cache
def three_rules():
    pair = [check_file(CASES / "composed" / "pair" / f"{name}.rule") for name in ("pick", "fare")]
    return [*pair, checked(QUOTE)]


def run(folder, command, succeeds=True):
    """Gives the lines that a tool of this host prints. It has a home of its own."""
    words, home = command.split(), str(folder.parent / "home")
    if not shutil.which(words[0]):
        pytest.skip(f"no {words[0]} on this host")
    env = os.environ | {"HOME": home, "GEM_HOME": home, "COMPOSER_DISABLE_NETWORK": "1"}
    env |= {"npm_config_offline": "true", "npm_config_update_notifier": "false"}
    done = subprocess.run(words, cwd=folder, env=env, capture_output=True, encoding="utf-8")
    assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
    return done.stdout.splitlines()


def service(folder, files):
    return write_files(folder / "service", {name: text.encode() for name, text in files.items()})


SERVICE = """
import { EURc, Gram, Percent, RuleError, toJson } from "@acme/pricing";
import { fare_named } from "@acme/pricing/fare";
import { Craft } from "@acme/pricing/fleet_enums";
import { pick } from "@acme/pricing/pick";
import { quote_named, type Input } from "@acme/pricing/quote";

declare const console: { log(...values: unknown[]): void };

const used: Craft = pick(9n);
const sent = new Date("2028-02-28");
const order: Input = { used, weight: Gram.parse("2 kg"), off: new Percent("5%"), sent };
const out = quote_named(order);
console.log(used === Craft.VAN, fare_named({ used }), EURc.format(out.fee), toJson(out));
try {
  pick(-1n);
} catch (error) {
  console.log(error instanceof RuleError);
}

export function mistakes(): void {
  // @ts-expect-error: another unit
  quote_named({ ...order, weight: out.fee });
  // @ts-expect-error: a count of steps
  quote_named({ ...order, off: 20n });
  // @ts-expect-error: forgotten
  fare_named({});
  // @ts-expect-error: misspelt
  fare_named({ used, usde: used });
}
"""


@pytest.mark.parametrize("target", ["typescript", "javascript"])
def test_a_strictly_typed_service_calls_three_rules_of_an_npm_package(tmp_path, target):
    published(tmp_path / "lib", target, three_rules(), name="@acme/pricing", version="1.2.0")
    folder = service(tmp_path, {"package.json": '{"type":"module"}', "main.ts": SERVICE})
    run(folder, "tsc --version")
    run(tmp_path / "lib", "npm pack")
    run(folder, "npm install --no-audit ../lib/acme-pricing-1.2.0.tgz")
    run(folder, "tsc --strict --target es2020 --module node16 --lib es2020 main.ts")
    assert run(folder, "node main.js") == [
        'true dear 19.00 EUR {"fee":1900,"due":"2028-02-29"}',
        "true",
    ]


def test_loose_javascript_has_no_declarations(tmp_path):
    """Their units would break a caller whose checker reads the JSDoc."""
    files = published(tmp_path, "javascript", three_rules()[:1])
    assert sorted(files) == ["fleet_enums.mjs", "pick.mjs", "rulec_types.mjs"]


def test_a_gem(tmp_path):
    published(tmp_path / "lib", "ruby", three_rules(), name="acme-pricing", version="1.2.0")
    caller = """
        require "acme-pricing"
        given = { weight: Quote::Gram.parse("2 kg"), off: "5%", sent: Date.new(2028, 2, 28) }
        puts Quote.quote_named(used: Pick.pick(9), **given).to_a.join(" ")
    """
    folder = service(tmp_path, {"main.rb": caller})
    run(tmp_path / "lib", "gem build acme-pricing.gemspec")
    run(folder, "gem install --local --no-document ../lib/acme-pricing-1.2.0.gem")
    assert run(folder, "ruby -w main.rb") == ["1900 2028-02-29"]


def test_a_composer_package(tmp_path):
    published(tmp_path / "lib", "php", three_rules(), name="acme/pricing", version="1.2.0")
    caller = r"""<?php
        require "vendor/autoload.php";
        $weight = Quote\Gram::parse("2 kg");
        $sent = new DateTimeImmutable("2028-02-28");
        $out = Quote\quote_named(used: Pick\pick(9), weight: $weight, off: "5%", sent: $sent);
        echo $out->fee, $out->due->format(" Y-m-d");
    """
    repositories = [{"type": "path", "url": "../lib"}, {"packagist.org": False}]
    needs = json.dumps({"repositories": repositories, "require": {"acme/pricing": "^1.2"}})
    folder = service(tmp_path, {"composer.json": needs, "main.php": caller})
    run(tmp_path / "lib", "composer validate --no-interaction")
    run(folder, "composer install --no-interaction")
    assert run(folder, "php main.php") == ["1900 2028-02-29"]


@cache
def spread():
    """Rules that have every kind of statement, port and table between them."""
    corpus = ["pricing/cart_delivery", "billing/vat_invoice", "health/news2", "tax/uk_income_tax"]
    corpus += ["lifecycles/rental_deposit", "shipping/jp_home_delivery", "billing/payment_due"]
    cases = ["conditions", "list_outputs", "optionals", "no_inputs", "japanese"]
    paths = [CORPUS / f"{it}.rule" for it in corpus] + [CASES / f"{it}.rule" for it in cases]
    long = [long_table(70), price_grid(4), prefixes(70)]
    return [*three_rules(), *map(check_file, paths), *(checked(text) for text, _ in long)]


FORMATTERS = {
    "typescript": ("acme", "prettier --check ."),
    "javascript": ("acme", "prettier --check ."),
    "ruby": ("acme", "rubocop --only Layout --except Layout/LineLength --cache false"),
    # These two want a file for each class, and no `_` in a name.
    "php": (
        "acme/a",
        "phpcs -n --standard=PSR12 "
        "--exclude=PSR1.Classes.ClassDeclaration,Squiz.Classes.ValidClassName .",
    ),
}


@pytest.mark.parametrize("target", FORMATTERS)
def test_a_package_is_clean_under_the_usual_formatter(tmp_path, target):
    name, command = FORMATTERS[target]
    published(tmp_path / "lib", target, spread(), name=name, version="1.0.0")
    run(tmp_path / "lib", command)

    files = published(tmp_path / "spoilt", target, three_rules()[:1])
    module = tmp_path / "spoilt" / next(name for name in files if name.startswith("pick"))
    module.write_bytes(module.read_bytes().replace(b" = ", b"=", 1))
    run(tmp_path / "spoilt", command, succeeds=False)
