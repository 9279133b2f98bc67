import Rulec.Check
