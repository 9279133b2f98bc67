import Rulec.Check.Certificate
import Rulec.Check.Expr

/-! Checks a set of rows for gaps and overlaps, and adds its output columns to the model. -/

namespace Rulec

def Row.title (row : Row) : String := s!"{row.table} row {row.number}"

/-! ### Precedence -/

/-- A table overrides only tables that are tried after it. -/
def RowSet.overridesForward (set : RowSet) : Bool :=
  let tables := (set.rows.map (·.table)).eraseReps
  set.rows.all fun row => row.overrides.all fun (overridden, _) => tables.idxOf row.table < tables.idxOf overridden

/-- The rows that a chain of precedence need pass through: a table's first, and any that is named. -/
def RowSet.links (set : RowSet) : List Row :=
  let overridden := (set.rows.map (·.overrides)).eraseReps.flatten
  let firsts := (set.rows.eraseRepsBy (·.table = ·.table)).map (·.index)
  set.rows.filter fun row => row.index ∈ firsts || (row.table, some row.number) ∈ overridden

/-- `links` are in the order tried, which precedence follows, so one pass finds all that `a` beats. -/
def beatsVia (b : Row) : List Row → List Row → Bool
  | beaten, [] => beaten.any (·.outranks b)
  | beaten, link :: rest => beatsVia b (if beaten.any (·.outranks link) then link :: beaten else beaten) rest

def beats (links : List Row) (a b : Row) : Bool := a.outranks b || beatsVia b [a] links

def eachBeatsNext (links : List Row) : List Row → Bool
  | a :: b :: rest => beats links a b && eachBeatsNext links (b :: rest)
  | _ => true

def checkPairs (links : List Row) (undecided : List (Nat × Nat)) : List Row → Check Unit
  | [] => .ok ()
  | a :: rest => do
    every rest fun b => ensure (beats links a b ∨ (a.index, b.index) ∈ undecided)
      "overlap" s!"{a.title} and {b.title} may both match"
    checkPairs links undecided rest

def checkLeaf (links : List Row) (boxes : Array (Row × Box)) : Leaf := fun b i undecided => do
  let (row, box) ← need boxes[i]? "gap" s!"there is no row of index {i}"
  ensure (box.covers b.region) "gap" s!"{row.title} does not hold throughout its leaf"
  let live := (b.live.filter (·.2.meets b.region)).map (·.1)
  if eachBeatsNext links live then .ok () else checkPairs links undecided live

variable [Strings]

def RowSet.boxes (set : RowSet) (slots : Slots) : List (Row × Box) := set.rows.map fun row => (row, slots.box row.cells)

/-! ### Output columns -/

def OutCell.step (slots : Slots) : OutCell → Rat
  | .value v => v.number
  | .name x => (slots.get x).step

def OutCell.codes (slots : Slots) (column : Slot) : OutCell → IntSet
  | .value v => .point (column.code v)
  | .name x => if column.kind.ordered then (slots.get x).static.extent.codes column.step else column.present

structure Column where
  name : String
  slot : Slot
  domain : IntSet

def RowSet.column (set : RowSet) (slots : Slots) (x : String) (type : Ty) : Column :=
  let cells := set.rows.map (·.output x)
  let slot : Slot := ⟨set.static slots.scope x type, gcdOf (cells.map (·.step slots))⟩
  ⟨x, slot, slot.orAbsent (cells.map (·.codes slots slot))⟩

def RowSet.columns (set : RowSet) (slots : Slots) : List Column :=
  set.outputs.map fun (x, type) => set.column slots x type

def Column.copyName (c : Column) (x : String) : String := c.name ++ "<" ++ x

/-- The optional name `x` in the codes of the column. -/
def Column.copy (c : Column) (slots : Slots) (x : String) : Variable :=
  let operand := slots.get x
  let name := c.copyName x
  { name, domain := c.domain
    choice := some #[{ box := [(name, .point (c.slot.code .absent)), (x, .point (operand.code .absent))] },
      { box := [(name, c.slot.present), (x, operand.present)]
        facts := Cmp.eq.facts (c.slot.form name) (operand.form x) }] }

def RowSet.copies (set : RowSet) (slots : Slots) (columns : List Column) : List (Column × String) :=
  columns.flatMap fun c => (set.rows.filterMap fun row => match row.output c.name with
    | .name x => if (slots.get x).static.type.optional then some x else none
    | .value _ => none).eraseDups.map (c, ·)

/-- What follows for a column when a row writes this cell. -/
def Column.written (c : Column) (slots : Slots) : OutCell → Alternative
  | .value v => { box := [(c.name, .point (c.slot.code v))] }
  | .name x =>
    if (slots.get x).static.type.optional then { facts := Cmp.eq.facts (.var c.name) (.var (c.copyName x)) }
    else { facts := Cmp.eq.facts (c.slot.form c.name) (slots.form x) }

def RowSet.firedName (set : RowSet) : String := "@" ++ set.name

def RowSet.fired (set : RowSet) (slots : Slots) (columns : List Column) (boxes : List (Row × Box)) : Variable where
  name := set.firedName
  domain := .range 0 (boxes.length - 1)
  rows := (boxes.map (·.2)).toArray
  choice := some <| List.toArray <| boxes.map fun (row, box) =>
    let written := columns.map fun c => c.written slots (row.output c.name)
    { box := (set.firedName, .point row.index) :: (box ++ written.flatMap (·.box)), facts := written.flatMap (·.facts) }

def RowSet.check (set : RowSet) (ev : Evidence) (slots : Slots) (m : Model) :
    Check (List (String × Slot) × Model) := do
  every set.rows fun row => within row.title do
    checkBound slots.scope (row.cells.map (·.1) ++ row.outputs.filterMap fun | (_, .name x) => some x | _ => none)
    ensure (row.wellTyped slots.scope set.outputs ∧ slots.reads row.cells) "types" "a cell does not suit its column"
  ensure (set.rows.zipIdx.all fun (row, i) => row.index = i) "rows" "the rows are not in the order of their indexes"
  let boxes := set.boxes slots
  walkTree m (checkLeaf set.links boxes.toArray) ev.tree [m.root boxes]
  let columns := set.columns slots
  every columns fun c => do
    ensure c.slot.static.extent.fits "int64" s!"{c.name} may not fit int64"
    ensure (0 < c.slot.step ∧ set.rows.all fun row => isMultiple ((row.output c.name).step slots) c.slot.step)
      "interval" s!"{c.name} has no step"
  let m ← m.declare ((set.copies slots columns).map fun (c, x) => c.copy slots x)
  let m ← m.declare (columns.map fun c => { name := c.name, domain := c.domain })
  let m ← m.declare [set.fired slots columns boxes]
  every (set.rows.zip ev.reach) fun (row, reach) =>
    every reach.dead?.toList (m.refutes { box := [(set.firedName, .point row.index)] })
  return (columns.map fun c => (c.name, c.slot), m)

end Rulec
