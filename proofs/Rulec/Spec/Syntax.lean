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

/-- An input, or a field of the elements. Only an ordered type has a range. -/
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

/-- A `derive`, `define`, `result`, `constraint`, or the binding of an applied rule's input. -/
structure Definition where
  name : String
  type : Ty
  expr : Expr
  /-- The range that it is claimed to stay in. -/
  claim : Option (Rat × Rat) := none
  /-- Whether it gives an applied rule one of its inputs. -/
  binding : Bool := false
  /-- Whether it refuses the call unless it is true. -/
  constraint : Bool := false

/-- What binds names in a rule, other than its walk. A certificate lists these among its `steps`. -/
inductive Item | define (d : Definition) | set (s : RowSet)

/-- A `count` of the elements whose column is `counted`, or else a `sum` of the column. -/
structure Tally where
  name : String
  type : Ty
  column : String
  counted : Option Value
  low : Rat
  high : Rat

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

/-- What a rule makes of its elements. -/
inductive Walk | tallies (all : List Tally) | fold (f : Fold)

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

/-- Items run before the elements are walked, for each element, or after the walk. -/
inductive Phase | before | each | after
  deriving DecidableEq

structure Rule where
  inputs : List Decl
  fields : List Decl
  constraints : List Constraint
  items : Phase → List Item
  walk : Walk
  outputs : List Output
  lists : List ListOutput

structure Machine where
  input : Decl
  output : Output
  initial : Value
  held : List Decl
  final : List Value
  /-- `(a, b)` stands for `never a after b`. -/
  never : List (List Value × List Value)
  once : List (Output × Cell)

end Rulec
