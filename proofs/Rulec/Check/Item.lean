import Rulec.Check.Definition
import Rulec.Check.RowSet

/-! Checks an input, a constraint or an item, and adds it to the model. -/

namespace Rulec

variable [Strings]

/-- Gives each name a variable of which only the domain is known. -/
def Model.declareSlots (m : Model) (slots : List (String × Slot)) : Check Model := do
  every slots fun (x, slot) => ensure (0 < slot.step) "interval" s!"{x} has no step"
  m.declare (slots.map fun (x, slot) => { name := x, domain := slot.domain })

def declSlots (decls : List Decl) : List (String × Slot) := decls.map fun d => (d.name, d.slot)

/-- Some value of the input, which shows that it has one. -/
def Decl.sample (d : Decl) : Value :=
  if d.type.kind.ordered then .num d.low else d.type.values.headD (.text "")

def Decl.check (d : Decl) : Check Unit := within d.name do
  ensure (0 < d.step ∧ d.admits d.sample ∧ isMultiple d.high d.step) "interval" "the range is empty or off its step"
  ensure (Extent.fits ⟨d.low / d.step, d.high / d.step, 1⟩) "int64" "the range does not fit int64"

def Constraint.check (c : Constraint) (scope : Scope) : Check Unit := within "a constraint" do
  checkBound scope [c.left, c.right]
  ensure (c.expr.wellTyped scope ∧ c.op ≠ .eq) "types" s!"{c.left} and {c.right} cannot be ordered"
  ensure (c.expr.fits scope) "int64" "a value may not fit int64"

def Item.title : Item → String
  | .define d => d.name
  | .set s => s.name

@[nospecialize] def Item.check (ev : Evidence) (known : List Fact) (slots : Slots) (m : Model) :
    Item → Check (List (String × Slot) × Model)
  | .define d => d.check ev known slots m
  | .set s => s.check ev slots m

/-- What follows a constraint or a guard runs only if it is true. -/
def Item.assume (item : Item) (slots : Slots) (m : Model) : Model :=
  if item.isCondition then
    m.assume (Cmp.eq.facts (.var item.title) (.const ((slots.get item.title).code (.bool true))))
  else m

/-- Checks the item. Returns the names and the model of what follows it. -/
def Item.add (item : Item) (ev : Evidence) (known : List Fact) (slots : Slots) (m : Model) : Check (Slots × Model) := do
  let (bound, m) ← within item.title (item.check ev known slots m)
  ensure (bound.all fun (_, slot) => (slot.step.num.natAbs * slot.step.den).log2 < 8192) "limit" "a step is too large"
  let slots := slots.add bound
  return (slots, item.assume slots m)

end Rulec
