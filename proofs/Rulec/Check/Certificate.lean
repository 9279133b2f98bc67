import Rulec.Check.Tree
import Rulec.Spec.Claims

/-! A rule together with its evidence. -/

namespace Rulec

inductive Reach | call (call : Call) | dead (tree : Tree) | unknown

def Reach.call? : Reach → Option Call
  | .call c => some c
  | _ => none

def Reach.dead? : Reach → Option Tree
  | .dead tree => some tree
  | _ => none

/-- Carries a fact from the elements of a list to its totals. The tree shows that the weighted parts of one element
add up to at most 0. -/
structure Lemma where
  over : String
  /-- By the name of a sum, a count or a spread. -/
  weights : List (String × Rat)
  tree : Tree

/-- The evidence for one item: `extent`, `proofs` and `lemmas` for a definition, the rest for a set. -/
structure Evidence where
  extent : Option (Rat × Rat × Nat) := none
  proofs : List (String × Tree) := []
  lemmas : List Lemma := []
  tree : Tree := []
  reach : List Reach := []

/-- The states that a call can answer, and a refutation of all others. -/
structure Edges where
  next : List Value
  tree : Tree

structure StateEvidence extends Edges where
  /-- For each `once` line, the edges of the calls whose output it accepts. -/
  once : List Edges

/-- One side of a boundary between held values: a form in their codes is at most `bound`, or above it. -/
structure Cut where
  form : Form
  bound : Int
  above : Bool
  deriving DecidableEq

/-- A call that leads to `next` whichever held values of its class it is made with. -/
structure Strategy where
  next : Value
  /-- Gives the inputs that are neither held nor have a formula. -/
  call : Call
  /-- The code of each of these inputs is a form in the held codes, rounded down. -/
  formulas : List (String × Form)
  proofs : List (String × Tree)

/-- The evidence for the runs whose held inputs have codes in `held`, and on the stated side of each cut. -/
structure HeldClass where
  held : Box
  cuts : List Cut := []
  states : List (Value × StateEvidence)
  finish : List (Value × Call)
  strategies : List (Value × Strategy) := []

structure MachineEvidence where
  machine : Machine
  classes : List HeldClass
  undecided : List String

/-- What an input receives for each code of a contract's variable. -/
structure Reading where
  input : Decl
  var : String
  absent : IntSet
  /-- These codes read as the wire integer `code - offset`. -/
  numbers : IntSet
  offset : Int
  values : List (Int × Value)
  texts : IntSet
  tree : Option Tree

/-- An integer model of the messages that a contract allows. -/
structure Contract where
  shape : String
  model : Model
  always : Box
  readings : List Reading
  /-- By the index of the rule's constraint. -/
  constraints : List (Nat × Option Tree)

structure Certificate extends rule : Rule where
  evidence : Item → Evidence := fun _ => {}
  /-- The proofs for each `allocate` in a fold. An older certificate has none. -/
  foldEvidence : Fold → Option Evidence := fun _ => none
  machine : Option MachineEvidence := none
  contracts : List Contract := []

def Certificate.sets (c : Certificate) : List (RowSet × Evidence) :=
  c.rule.allItems.filterMap fun | .set s => some (s, c.evidence (.set s)) | .define _ => none

/-! ### What a certificate leaves open. `rulec-recheck` prints these lists, but for internal rows without a call. -/

def Certificate.undecidedPairs (c : Certificate) : List (RowId × RowId) :=
  c.sets.flatMap fun (set, ev) => ev.tree.undecided.map fun (a, b) => ((set.name, a), (set.name, b))

def Certificate.rowsWhere (c : Certificate) (test : Reach → Bool) : List RowId :=
  c.sets.flatMap fun (set, ev) => ((set.rows.zip ev.reach).filter (test ·.2)).map fun (row, _) => (set.name, row.index)

def Certificate.rowsWithoutCall (c : Certificate) : List RowId := c.rowsWhere (·.call?.isNone)

def Certificate.deadRows (c : Certificate) : List RowId := c.rowsWhere (·.dead?.isSome)

end Rulec
