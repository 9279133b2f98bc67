"""Rules that the tests of several commands share."""

SOUND = """\
rule sizing
inputs
  n : number  range >=0 <=9
outputs
  big : bool
table size
| n   | -> big |
| <5  | false  |
| >=5 | true   |
"""
WITH_GAP = SOUND.replace(">=5", ">5 ")
