/-! What a rule is made of. -/

namespace Rulec

/-- A number is exact, in the unit of its type. A date is its number of days from 1970-01-01, a time
its minutes from midnight, and digits are the number that they spell. -/
inductive Value
  | num (q : Rat) | bool (b : Bool) | text (s : String) | absent
  deriving DecidableEq, Inhabited

inductive Kind
  | bool | string | date | time | number | rate
  | digits (width : Nat)
  | enum (name : String) (values : List String)
  /-- Money, mass, length and the like. The unit is only a label, even one such as `EUR/kg`. -/
  | measure (dimension unit : String)
  deriving DecidableEq, Inhabited

structure Ty where
  kind : Kind
  tax : Option String := none
  step : Option Rat := none
  optional : Bool := false
  deriving DecidableEq, Inhabited

/-- An input, or a field of a list's elements. Only an ordered type has a range. -/
structure Decl where
  name : String
  type : Ty
  low : Rat := 0
  high : Rat := 0
  /-- The contract that it is read from. -/
  shape : Option String := none
  deriving DecidableEq

inductive Op | add | sub | mul | min | max
  deriving DecidableEq

inductive Cmp | lt | le | gt | ge | eq
  deriving DecidableEq

inductive Mode | down | up | halfUp | halfDown | halfEven
  deriving DecidableEq

inductive Expr
  | name (x : String)
  | literal (value : Value) (type : Ty) (scale : Nat)
  | arith (op : Op) (a b : Expr)
  | divide (a : Expr) (divisor : Nat) (divisorType : Ty)
  | compare (op : Cmp) (a b : Expr)
  | round (mode : Mode) (a : Expr) (grid : Rat) (gridType : Ty) (gridScale : Nat)
  | allocate (total part whole : String)
  | remap (x : String) (pairs : List (Value × Value)) (image : Ty)
  /-- `if test then a else b`. -/
  | branch (test a b : Expr)
  /-- `a` times the factor, as a value of another type. -/
  | convert (a : Expr) (factor : Rat) (type : Ty)
  /-- `a` divided by any `b`, and rounded. -/
  | quotient (mode : Mode) (a b : Expr) (grid : Rat) (gridType : Ty) (gridScale : Nat)
  | remainder (a : Expr) (modulus : Nat)
  | root (a : Expr)
  /-- `x`, or the fallback if `x` is absent. A certificate calls it `default`. -/
  | orElse (x : String) (fallback : Expr)
  /-- The position of `a` among the values of its enum, from 0. -/
  | rank (a : Expr) (values : List String)

inductive Cell
  | oneOf (values : List Value)
  | noneOf (values : List Value)
  | bounds (limits : List (Cmp × Rat))
  | startsWith (prefixes : List (List Char))
  deriving DecidableEq

inductive OutCell | value (v : Value) | name (x : String)
  deriving DecidableEq

structure Row where
  /-- Its position in the order in which the rows of its set are tried, from 0. -/
  index : Nat
  table : String
  number : Nat
  label : String := ""
  /-- Whether its table is `policy first`. -/
  first : Bool := false
  /-- The tables, or single rows of them, that its table overrides. -/
  overrides : List (String × Option Nat) := []
  /-- Its cells other than `-`, by column. -/
  cells : List (String × Cell)
  outputs : List (String × OutCell)
  deriving DecidableEq

/-- The tables and clauses that define the same names, with all their rows in the order tried. -/
structure RowSet where
  name : String
  outputs : List (String × Ty)
  rows : List Row

/-- A `derive`, `define`, `result`, `constraint`, `guard`, or the binding of an applied rule's input. -/
structure Definition where
  name : String
  type : Ty
  expr : Expr
  /-- The range that it is claimed to stay in. -/
  claim : Option (Rat × Rat) := none
  /-- Whether it gives an applied rule one of its inputs. -/
  binding : Bool := false
  /-- Whether a call is admitted only if it is true. -/
  constraint : Bool := false
  /-- Whether it refuses an admitted call unless it is true. -/
  guard : Bool := false

/-- What binds names once, or for one element at a time. A certificate lists these among its `steps`. -/
inductive Item | define (d : Definition) | set (s : RowSet)

/-- A `count` of the elements whose column is `counted`, or else a `sum` of the column. -/
structure Tally where
  name : String
  type : Ty
  column : String
  counted : Option Value
  low : Rat
  high : Rat

/-- A `max` of the column, or else a `min`, over the elements whose `filter` is true. -/
structure Extreme where
  name : String
  type : Ty
  column : String
  greatest : Bool
  filter : Option String := none
  /-- Its value if no element counts. -/
  empty : Expr

inductive Arm
  | next | stop | stopWith (e : Expr)
  | take (unique : Bool) (e : Expr) | keepMax (e key : Expr)

structure Fold where
  name : String
  type : Ty
  column : String
  arms : List (Value × Arm)
  empty : Expr
  exhausted : Expr

/-- What a rule makes of all the elements of a list. -/
inductive Reduction | tally (t : Tally) | extreme (x : Extreme) | fold (f : Fold)

/-- Gives each element its share of `total`, by its `weight`. `whole` is the sum of the weights. -/
structure Spread where
  name : String
  type : Ty
  (total weight whole : String)
  deriving DecidableEq

/-- What runs for each element. -/
inductive Step | item (item : Item) | spread (s : Spread)

/-- Runs its steps for each element of a list, and then binds its reductions. -/
structure Pass where
  over : String
  steps : List Step := []
  reductions : List Reduction := []

inductive Stage | once (item : Item) | pass (p : Pass)

structure Output where
  name : String
  type : Ty
  source : String
  rounding : Option (Mode × Rat) := none
  deriving DecidableEq

/-- An output that lists those of its items that are present. They are already multiples of `grid`. -/
structure ListOutput where
  name : String
  /-- The type of an item. -/
  type : Ty
  items : List String
  grid : Option Rat := none

/-- Orders two inputs. Any other constraint is a `Definition`. -/
structure Constraint where
  left : String
  op : Cmp
  right : String

structure Rule where
  inputs : List Decl
  /-- The name and the fields of each list. -/
  lists : List (String × List Decl) := []
  constraints : List Constraint := []
  stages : List Stage
  outputs : List Output
  listOutputs : List ListOutput := []
  /-- Outputs that have a value for each element, each with the name of its list. -/
  eachOutputs : List (String × Output) := []

structure Machine where
  input : Decl
  output : Output
  initial : Value
  held : List Decl
  final : List Value
  /-- `(a, b)` stands for `never a after b`. -/
  never : List (List Value × List Value)
  once : List (Output × Cell)

/-! ### Parts by their kind, and the names that they bind -/

def Item.names : Item → List String
  | .define d => [d.name]
  | .set s => s.outputs.map (·.1)

/-- It is a constraint or a guard. -/
def Item.isCondition : Item → Bool
  | .define d => d.constraint || d.guard
  | .set _ => false

def Reduction.name : Reduction → String
  | .tally { name, .. } | .extreme { name, .. } | .fold { name, .. } => name

def Step.names : Step → List String
  | .item i => i.names
  | .spread s => [s.name]

def Step.item? : Step → Option Item
  | .item i => some i
  | .spread _ => none

def Step.spread? : Step → Option Spread
  | .item _ => none
  | .spread s => some s

def Pass.spreads (p : Pass) : List Spread := p.steps.filterMap Step.spread?

def Stage.items : Stage → List Item
  | .once item => [item]
  | .pass p => p.steps.filterMap Step.item?

def Stage.names : Stage → List String
  | .once item => item.names
  | .pass p => p.steps.flatMap Step.names ++ p.reductions.map (·.name)

def Rule.allItems (rule : Rule) : List Item := rule.stages.flatMap Stage.items

def Rule.passes (rule : Rule) : List Pass := rule.stages.filterMap fun | .pass p => some p | .once _ => none

def Rule.fields (rule : Rule) : List Decl := rule.lists.flatMap (·.2)

/-- The names that have a value for each element of some list. -/
def Rule.perElement (rule : Rule) : List String :=
  rule.fields.map (·.name) ++ rule.passes.flatMap (·.steps.flatMap Step.names)

end Rulec
