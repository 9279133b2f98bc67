import Rulec.Check.Output
import Rulec.Check.Stage

/-! Checks a rule from its inputs to its outputs, building its model on the way. -/

namespace Rulec

variable [Strings]

@[macro_inline] def Certificate.inputSlots (c : Certificate) : Slots := Slots.add (fun _ => none) (declSlots c.inputs)

def Certificate.checkInputs (c : Certificate) : Check Model := do
  every (c.inputs ++ c.fields) Decl.check
  every c.constraints (·.check c.inputSlots.scope)
  let m ← Model.declareSlots {} (declSlots c.inputs)
  return m.assume (c.constraints.flatMap fun k => k.op.facts (c.inputSlots.form k.left) (c.inputSlots.form k.right))

/-- Gives each field a variable, which is hidden until a pass over its list. -/
def Context.declareLists (ctx : Context) : List (String × List Decl) → Check Context
  | [] => .ok ctx
  | (list, fields) :: rest => do
    let ctx ← ctx.declareLists rest
    let m ← ctx.model.declareSlots (declSlots fields)
    return { ctx with
      model := ctx.model.hide m, lists := extend ctx.lists [(list, ⟨Slots.add (fun _ => none) (declSlots fields), m⟩)] }

/-- What is known before the first stage. -/
def Certificate.start (c : Certificate) : Check Context := do
  Context.declareLists { slots := c.inputSlots, model := ← c.checkInputs } c.lists

/-- Returns the names that the outputs can read, and the model of a whole call. -/
@[nospecialize] def Certificate.checkRule (c : Certificate) : Check Context := do
  let ctx ← c.checkStages (← c.start) c.stages
  let model ← checkOutputs ctx.slots ctx.model c.outputs
  every c.listOutputs (·.check ctx.slots)
  every c.eachOutputs fun (list, o) => do let _ ← o.check (ctx.lists list).slots {}
  return { ctx with model }

end Rulec
