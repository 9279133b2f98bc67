import Rulec.Theorems
