import Rulec.Check.Expr

/-! Checks the outputs, and gives each rounded one a variable. -/

namespace Rulec

def Output.roundedName (o : Output) : String := o.name ++ "#out"

def Output.slot (o : Output) (slots : Slots) (grid : Rat) : Slot :=
  ⟨{ type := o.type, extent := (slots.get o.source).static.extent.rounded grid grid.den }, grid⟩

/-- What one unit of an output with this grid is worth when it is sent as an integer. -/
def Ty.wireStep (type : Ty) (grid : Option Rat) : Rat := type.step.getD (if type.kind = .rate then grid.getD 1 else 1)

def Output.wireStep (o : Output) : Rat := o.type.wireStep (o.rounding.map (·.2))

def Output.check (o : Output) (slots : Slots) (m : Model) : Check Model := within o.name do
  checkBound slots.scope [o.source]
  ensure (o.wellTyped slots.scope) "types" "the output does not suit its source or its rounding"
  match o.rounding with
  | none => .ok m
  | some (mode, grid) => do
    let extent := (o.slot slots grid).static.extent
    ensure ((Expr.round mode (.name o.source) grid o.type grid.den).fits slots.scope
      ∧ Extent.fits ⟨extent.low / o.wireStep, extent.high / o.wireStep, 1⟩) "int64" "the output may not fit int64"
    if o.type.optional then .ok m else m.round o.roundedName mode (slots.form o.source) grid (extent.codes grid)

def checkOutputs (slots : Slots) (m : Model) : List Output → Check Model
  | [] => .ok m
  | o :: rest => do checkOutputs slots (← o.check slots m) rest

def ListOutput.check (o : ListOutput) (slots : Slots) : Check Unit := within o.name do
  checkBound slots.scope o.items
  ensure (o.wellTyped slots.scope) "types" "the output does not suit its items or its rounding"
  every o.items fun x => do
    let extent := (slots.get x).static.extent
    let wireStep := o.type.wireStep o.grid
    ensure (extent.fits ∧ Extent.fits ⟨extent.low / wireStep, extent.high / wireStep, 1⟩)
      "int64" "the output may not fit int64"
    every o.grid.toList fun grid =>
      ensure (isMultiple (slots.get x).step grid ∨ (extent.low = 0 ∧ extent.high = 0)) "types" s!"{x} is not rounded"

end Rulec
