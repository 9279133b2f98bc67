import Rulec.Check.Contract
import Rulec.Check.Machine

/-! `Certificate.check` is the function that `rulec-recheck` runs and that the theorems are about. -/

namespace Rulec

def Expr.strings (e : Expr) : List String :=
  e.parts.flatMap fun
    | .compare _ a b => [a, b].filterMap fun
      | .literal (.text s) type _ => if type.kind = .string then some s else none
      | _ => none
    | _ => []

def sortedSet (strings : List String) : List String := (strings.mergeSort (· ≤ ·)).eraseReps

/-- The strings that the rule mentions, in the order that gives them their codes. -/
@[instance_reducible] def Certificate.strings (c : Certificate) : Strings :=
  let items := c.rule.allItems
  let reductions := c.rule.passes.flatMap (·.reductions)
  let answers := reductions.filterMap fun | .fold f => some (f.name, f.type) | _ => none
  let types := (c.inputs ++ c.fields).map (fun d => (d.name, d.type)) ++ answers ++ items.flatMap fun
    | .define d => [(d.name, d.type)]
    | .set s => s.outputs
  let columns := (types.filter (·.2.kind = .string)).map (·.1)
  let once := c.machine.toList.flatMap (·.machine.once)
  let cells := ((items.flatMap Item.cells).filter (·.1 ∈ columns)).map (·.2)
    ++ (once.filter (·.1.type.kind = .string)).map (·.2)
  let folded := reductions.flatMap fun
    | .fold f => f.empty :: f.exhausted :: (f.stopped ++ f.stored ++ f.keys)
    | .extreme x => [x.empty]
    | .tally _ => []
  let expressions := folded ++ items.filterMap fun | .define d => some d.expr | .set _ => none
  let starts := cells.flatMap fun | .startsWith starts => starts.map String.ofList | _ => []
  let listed := cells.flatMap fun
    | .oneOf values | .noneOf values => values.filterMap fun | .text s => some s | _ => none
    | _ => []
  { prefixes := (sortedSet (starts.filter (· ≠ ""))).map (·.toList)
    exact := sortedSet (listed ++ expressions.flatMap Expr.strings) }

/-- Specialised, it would work out the strings again at each use. -/
@[nospecialize] def Certificate.checkWith [Strings] (c : Certificate) : Check Unit := do
  every c.sets fun (set, _) => within set.name <|
    ensure set.overridesForward "precedence" "a table overrides one that is not above it"
  let ctx ← c.checkRule
  let runner := c.runner
  c.checkReach runner
  every c.machine.toList fun ev => within "the machine" do ev.check runner (← c.conditions) ctx.slots ctx.model
  c.checkContracts

def Certificate.check (c : Certificate) : Check Unit := @Certificate.checkWith c.strings c

/-- The hypothesis of the theorems. -/
def Certificate.accepted (c : Certificate) : Bool := c.check.isOk && !c.lacksFoldEvidence

end Rulec
