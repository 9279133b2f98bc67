import Rulec.Check.Reach
import Rulec.Check.Rule

/-! Checks that a machine can always finish: each call offered must serve its whole class of held values. -/

namespace Rulec

/-- Each name that the item binds, with the names that flow into it. A row's tests are not counted. -/
def Item.flows : Item → List (String × List String)
  | .define d => [(d.name, d.expr.reads)]
  | .set s => s.outputs.map fun (x, _) =>
    (x, s.rows.filterMap fun row => match row.output x with | .name y => some y | .value _ => none)

/-- What the item tests. A constraint or guard tests its own value. -/
def Item.cells : Item → List (String × Cell)
  | .define d => if d.constraint || d.guard then [(d.name, .oneOf [.bool true])] else []
  | .set s => s.rows.flatMap (·.cells)

def Extreme.reads (x : Extreme) : List String := x.column :: (x.filter.toList ++ x.empty.reads)

def Stage.flows (stage : Stage) : List (String × List String) :=
  stage.items.flatMap Item.flows ++ match stage with
    | .once _ => []
    | .pass p => p.reductions.filterMap fun | .extreme x => some (x.name, x.reads) | _ => none

/-- The names that may change when `seeds` do. `Rule.confines` checks the result. -/
def Rule.reached (rule : Rule) (seeds : List String) : List String :=
  (rule.stages.flatMap Stage.flows).foldl
    (fun found (x, reads) => if reads.any (· ∈ found) then x :: found else found) seeds

/-- No name in `varying` bears on whether the pass refuses a call. -/
def Pass.ignores (p : Pass) (varying : List String) : Bool :=
  p.spreads.all (fun s => s.total ∉ varying && s.weight ∉ varying && s.whole ∉ varying) && p.reductions.all fun
    | .tally t => t.column ∉ varying
    | .extreme _ => true
    | .fold _ => false

/-- The names in `varying` reach no other name, no constraint, tally or spread, and of them only inputs are tested. -/
def Rule.confines (rule : Rule) (varying : List String) : Bool :=
  let tested := (rule.allItems.flatMap Item.cells).map (·.1)
  rule.constraints.all (fun c => c.left ∉ varying && c.right ∉ varying)
    && (rule.stages.flatMap Stage.flows).all (fun (x, reads) =>
      if x ∈ varying then x ∉ tested else reads.all (· ∉ varying))
    && rule.passes.all (·.ignores varying)

variable [Strings]

def HeldClass.codes (k : HeldClass) (d : Decl) : IntSet := (k.held.lookup d.name).getD ⟨[]⟩

/-- The class has one value of `d`, which is `v`. -/
def HeldClass.fixes (k : HeldClass) (d : Decl) (v : Value) : Bool :=
  d.slot.pins v && (k.codes d).subset (.point (d.slot.code v))

/-- The cell accepts all the class's values of `d`, or none. -/
def HeldClass.uniform (k : HeldClass) (d : Decl) (cell : Cell) : Bool :=
  d.slot.reads cell && ((k.codes d).subset (d.slot.accepted cell) || !(k.codes d).meets (d.slot.accepted cell))

/-- The held inputs of which the class has other values than the call's. -/
def HeldClass.loose (k : HeldClass) (m : Machine) (call : Call) : List Decl :=
  m.held.filter fun d => !k.fixes d (call.inputs d.name)

/-- A call leads to the same state with any of the class's values for these inputs. -/
def HeldClass.ignores (k : HeldClass) (rule : Rule) (m : Machine) (loose : List Decl) : Bool :=
  let varying := rule.reached (loose.map (·.name))
  rule.confines varying && m.output.source ∉ varying && loose.all fun d =>
    d.name ∈ varying && (rule.allItems.flatMap Item.cells).all fun (x, cell) => x ≠ d.name || k.uniform d cell

def classTooCoarse : String := "the rule can tell the held values of a class apart"

/-- Each call offered serves the whole class. -/
def HeldClass.checkCalls (k : HeldClass) (r : Runner) (m : Machine) : Check Unit := do
  every k.finish fun (state, call) => do
    ensure (call.inputs m.input.name = state ∧ m.held.all fun d =>
      (k.codes d).contains (d.slot.code (call.inputs d.name)))
      "finish" "a call is of another state or class"
  ensure ((k.finish.map (k.loose m ·.2)).eraseDups.all (k.ignores r.indexed.rule m)) "finish" classTooCoarse
  every k.finish fun (_, call) => discard (r.answer call)

/-- The state to which each strategy and each call leads. -/
def HeldClass.moves (k : HeldClass) (r : Runner) (m : Machine) : List (Value × Value) :=
  k.strategies.map (fun (state, strategy) => (state, strategy.next)) ++ k.finish.filterMap fun (state, call) =>
    (r.answer call).toOption.map fun (answer, _) => (state, m.output.value answer)

/-- Follows the moves from `state` until a final one. -/
def Machine.finishes (m : Machine) (moves : List (Value × Value)) : Nat → Value → Check Unit
  | 0, _ => fail "finish" "the calls go round in a circle"
  | fuel + 1, state => if state ∈ m.final then .ok () else do
    m.finishes moves fuel (← need (moves.lookup state) "finish" "a state that can be reached has no call")

end Rulec
