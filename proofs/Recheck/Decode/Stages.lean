import Recheck.Decode.Items
import Rulec.Check.Item

/-! Gathers a certificate's `steps` into the stages of its rule, and files their evidence. -/

namespace Recheck

open Rulec

def Entry.title (entry : Entry) : String :=
  match entry.body with
  | .item item _ => item.title
  | .spread s => s.name
  | .reduction r _ => r.name

/-- `group` is one step that runs once, or the steps of one pass. `passes` names the list of each pass. -/
def stageOf (passes : List String) (group : List Entry) : Check Stage := do
  let first ← need group.head? "phase" "a pass has no step"
  let misplaced {α} (entry : Entry) : Check α := fail "phase" s!"{entry.title} is in the wrong phase"
  let some index := first.pass | match first.body with
    | .item item _ => return .once item
    | _ => misplaced first
  let (each, walk) := group.span (·.phase = .each)
  return .pass {
    over := ← need passes[index]? "phase" s!"there is no pass {index}"
    steps := ← each.mapM fun entry => match entry.body with
      | .item item _ => pure (.item item)
      | .spread s => pure (.spread s)
      | .reduction .. => misplaced entry
    reductions := ← walk.mapM fun entry => match entry.phase, entry.body with
      | .walk, .reduction r _ => pure r
      | _, _ => misplaced entry }

/-- An older certificate does not name its passes. It has one, over its one list, if any step needs it. -/
def stagesOf (lists : List String) (named : Option (List String)) (entries : List Entry) : Check (List Stage) := do
  let groups := entries.splitBy fun a b => a.pass.isSome && a.pass = b.pass
  let indexes := groups.filterMap (·.head?.bind (·.pass))
  let passes := named.getD (if lists.length = 1 ∧ indexes ≠ [] then lists else [])
  ensure (passes.all (· ∈ lists)) "phase" "a pass is over no list"
  ensure (indexes = List.range passes.length) "phase" "the steps of each pass do not stand together, in order"
  groups.mapM (stageOf passes)

/-- A set and a definition may have one title. -/
def itemKey : Item → String
  | .define d => d.name
  | .set s => s.firedName

def itemEvidence (entries : List Entry) : Std.HashMap String Evidence :=
  .ofList <| entries.filterMap fun entry => match entry.body with
    | .item item evidence => some (itemKey item, evidence)
    | _ => none

def foldEvidence (entries : List Entry) : List (String × Evidence) :=
  entries.filterMap fun entry => match entry.body with
    | .reduction r evidence => evidence.map (r.name, ·)
    | _ => none

end Recheck
