import Rulec.Check.Basic
import Rulec.Check.Form
import Rulec.Check.IntSet

/-! The integer model that evidence trees speak about. -/

namespace Rulec

/-- Restricts some variables to sets. -/
abbrev Box := List (String × IntSet)

def Box.Holds (box : Box) (σ : Assignment) : Prop := ∀ entry ∈ box, σ entry.1 ∈ entry.2

structure Alternative where
  box : Box := []
  facts : List Fact := []

def Alternative.Holds (a : Alternative) (σ : Assignment) : Prop := a.box.Holds σ ∧ Facts.Hold a.facts σ

structure Variable where
  name : String
  domain : IntSet
  /-- If there are alternatives, one of them holds. -/
  choice : Option (Array Alternative) := none
  /-- For the index of the row that fires: it is no later than any row that matches. -/
  rows : Array Box := #[]
  /-- The first form is the product of the other two. -/
  product : Option (Form × Form × Form) := none
  /-- It counts the grid in the quotient of the two forms, once that is rounded. -/
  quotient : Option (Mode × Form × Form × Rat) := none
  /-- It is the floor of this form's root. -/
  root : Option Form := none

structure Variable.Holds (v : Variable) (σ : Assignment) : Prop where
  domain : σ v.name ∈ v.domain
  choice : ∀ alternatives, v.choice = some alternatives → ∃ a ∈ alternatives, a.Holds σ
  rows : ∀ (j : Nat) box, v.rows[j]? = some box → box.Holds σ → σ v.name ≤ j
  product : ∀ p a b, v.product = some (p, a, b) → p.eval σ = a.eval σ * b.eval σ
  quotient : ∀ mode a b grid, v.quotient = some (mode, a, b, grid) →
    0 < grid ∧ σ v.name = mode.whole (Rulec.quotient (a.eval σ) (b.eval σ) / grid)
  root : ∀ a, v.root = some a → σ v.name = floorRoot (a.eval σ)

structure Model where
  variables : List Variable := []
  givens : List Fact := []
  /-- The names of variables that are out of scope. No new variable may have one. -/
  hidden : List String := []

def Model.Holds (m : Model) (σ : Assignment) : Prop := (∀ v ∈ m.variables, v.Holds σ) ∧ Facts.Hold m.givens σ

def Model.names (m : Model) : List String := m.variables.map (·.name) ++ m.hidden

def Model.find (m : Model) (x : String) : Check Variable :=
  need (m.variables.find? (·.name = x)) "scope" s!"{x} is no variable that can be used here"

def Model.declare (m : Model) : List Variable → Check Model
  | [] => .ok m
  | v :: rest => do
    ensure (v.name ∉ m.names) "names" s!"{v.name} is bound twice"
    ensure (!v.domain.isEmpty) "interval" s!"{v.name} can take no value"
    Model.declare { m with variables := v :: m.variables } rest

def Model.assume (m : Model) (facts : List Fact) : Model := { m with givens := m.givens ++ facts }

/-- `m` after a pass whose model is `inner`. What that adds is of the elements, and a list may have none. So its
variables are hidden, and its facts give way to `0 ≤ 0`, which keeps the numbers of later facts. -/
def Model.hide (m inner : Model) : Model :=
  let names := m.names
  { m with
    givens := m.givens ++ .replicate (inner.givens.length - m.givens.length) {}
    hidden := m.hidden ++ inner.names.filter (· ∉ names) }

/-- `m` with the variables and facts of `inner` in scope again. -/
def Model.reveal (m inner : Model) : Model :=
  let (names, facts) := (m.variables.map (·.name), inner.givens.toArray)
  { m with
    variables := inner.variables.filter (·.name ∉ names) ++ m.variables
    givens := m.givens.zipIdx.map fun (fact, i) => if fact = {} then facts[i]?.getD {} else fact }

end Rulec
