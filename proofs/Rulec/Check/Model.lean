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

def Model.Holds (m : Model) (σ : Assignment) : Prop := (∀ v ∈ m.variables, v.Holds σ) ∧ Facts.Hold m.givens σ

def Model.names (m : Model) : List String := m.variables.map (·.name)

def Model.find (m : Model) (x : String) : Check Variable :=
  need (m.variables.find? (·.name = x)) "scope" s!"{x} is no variable of an input or an earlier step"

def Model.declare (m : Model) : List Variable → Check Model
  | [] => .ok m
  | v :: rest => do
    ensure (v.name ∉ m.names) "names" s!"{v.name} is bound twice"
    ensure (!v.domain.isEmpty) "interval" s!"{v.name} can take no value"
    Model.declare { m with variables := v :: m.variables } rest

def Model.assume (m : Model) (facts : List Fact) : Model := { m with givens := m.givens ++ facts }

end Rulec
