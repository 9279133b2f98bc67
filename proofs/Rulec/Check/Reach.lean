import Rulec.Check.Index
import Rulec.Check.RowSet

/-! Runs the calls that a certificate offers. -/

namespace Rulec

structure Runner where
  indexed : Indexed
  undecided : List (RowId × RowId)

/-- About the same as asking whether the input's code is in the set. -/
def Decl.test (d : Decl) (codes : IntSet) : Test :=
  if d.type.kind.ordered then .atMost (codes.greatest * d.step)
  else .among <| .ofList <| (d.type.values.filter (· ≠ .absent)).zipIdx.filterMap fun (v, i) =>
    if codes.contains i then some v else none

/-- The splits on inputs with which a tree begins. -/
def Tree.plan (decls : List Decl) (tree : Tree) : Plan :=
  List.headD (fallback := .unknown) <| tree.foldr (init := []) fun node later =>
    match node, later with
    | .split x codes, yes :: no :: later =>
      ((decls.find? (·.name = x)).map fun d => Plan.test x (d.test codes) yes no).getD .unknown :: later
    | .cut .., _ | .root .., _ => .unknown :: later.drop 2
    | .cases _ listed, _ => .unknown :: later.drop listed.length
    | .product .., _ => .unknown :: later.drop 1
    | .quotient .., _ => .unknown :: later.drop 3
    | .signs .., _ => [.unknown]
    | _, _ => .unknown :: later

def Certificate.runner (c : Certificate) : Runner :=
  ⟨⟨c.rule, c.sets.map fun (set, ev) => { rows := set.rows, plan := ev.tree.plan (c.inputs ++ c.fields) }⟩,
    c.undecidedPairs⟩

/-- The undecided pairs of which both rows matched. -/
def Runner.clashes (r : Runner) (visit : Visit) : List (Row × Row) :=
  match visit.item with
  | .define _ => []
  | .set s => r.undecided.filterMap fun (a, b) => do
    return (← visit.rows.find? fun row => a = (s.name, row.index), ← visit.rows.find? fun row =>
      b = (s.name, row.index))

def Runner.answer (r : Runner) (call : Call) : Check (Env × List RowId) := do
  let outcome := r.indexed.run call
  let env ← need outcome.result.toOption "call" "the call is refused"
  ensure (outcome.visits.all fun visit => (r.clashes visit).isEmpty) "call"
    "the call matches both rows of an undecided pair"
  return (env, outcome.trace)

def Certificate.checkReach (c : Certificate) (r : Runner) : Check Unit := do
  ensure (c.sets.map (·.1.name)).Nodup "names" "two sets have one name"
  every c.sets fun (set, ev) => do
    ensure (ev.reach.length = set.rows.length) "reach" s!"{set.name} has not one entry for each row"
    every (set.rows.zip ev.reach) fun (row, reach) => within row.title do
      every reach.call?.toList fun call => do
        let (_, trace) ← r.answer call
        ensure ((set.name, row.index) ∈ trace) "reach" "its call does not fire it"

end Rulec
