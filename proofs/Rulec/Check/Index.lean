import Rulec.Spec.Run

/-! Runs a rule without trying every row, so that a call for each row of a large table is affordable. -/

namespace Rulec

inductive Test | atMost (q : Rat) | among (values : List Value)

def Test.passes : Test → Value → Bool
  | .atMost limit, v => v.number ≤ limit
  | .among values, v => v ∈ values

/-- False if the cell accepts no value for which the test gives `answer`. -/
def Cell.allows (test : Test) (answer : Bool) : Cell → Bool
  | .oneOf values => values.any (test.passes · == answer)
  | .bounds limits => match test with
    | .atMost q => limits.all fun
      | (.ge, k) => !answer || k ≤ q
      | (.gt, k) => !answer || k < q
      | (_, k) => answer || q < k
    | .among _ => true
  | _ => true

def Row.allows (column : String) (test : Test) (answer : Bool) (row : Row) : Bool :=
  (row.cells.lookup column).all (·.allows test answer)

inductive Index | leaf (rows : List Row) | node (column : String) (test : Test) (yes no : Index)

def Cell.tests : Cell → List Test
  | .oneOf values => .among values :: (values.take 1).map (.atMost ·.number)
  | .bounds limits => limits.map fun (op, k) => .atMost (if op = .ge ∨ op = .lt then k - 1 else k)
  | _ => []

/-- A test that sends a sample of the rows two ways, with few on both sides. Any choice is sound. -/
def chooseTest (rows : List Row) : Option (String × Test) :=
  let stride := rows.length / 32
  let sample := (rows.zipIdx.filter (·.2 % stride = 0)).map (·.1)
  let tests := (sample.zipIdx.filter (·.2 % 4 = 0)).flatMap fun (row, _) =>
    row.cells.flatMap fun (column, cell) => cell.tests.map (column, ·)
  let scored : List (Nat × String × Test) := tests.map fun (column, test) =>
    (sample.countP (Row.allows column test true) ^ 2 + sample.countP (Row.allows column test false) ^ 2, column, test)
  ((scored.filter (·.1 < sample.length ^ 2)).mergeSort (·.1 ≤ ·.1)).head?.map (·.2)

def Index.build : Nat → List Row → Index
  | 0, rows => .leaf rows
  | depth + 1, rows =>
    match if rows.length < 64 then none else chooseTest rows with
    | none => .leaf rows
    | some (column, test) => .node column test
      (build depth (rows.filter (·.allows column test true))) (build depth (rows.filter (·.allows column test false)))

def Index.matching (env : Env) : Index → List Row
  | .leaf rows => rows.filter (·.matches env)
  | .node column test yes no => if test.passes (env column) then yes.matching env else no.matching env

def Step.index : Step → Index
  | .define _ => .leaf []
  | .set s => .build 12 s.rows

def runIndexed : List (Step × Index) → Env → Env × List Visit
  | [], env => (env, [])
  | (step, index) :: rest, env =>
    let rows := index.matching env
    let later := runIndexed rest (extend env (step.values env rows))
    (later.1, ⟨step, env, rows⟩ :: later.2)

structure Indexed where
  rule : Rule
  (before each after : List (Step × Index))

def Rule.indexed (rule : Rule) : Indexed :=
  let index phase := (rule.steps phase).map fun step => (step, step.index)
  ⟨rule, index .before, index .each, index .after⟩

def Indexed.run (i : Indexed) (call : Call) : Outcome :=
  i.rule.runWith (fun | .before => runIndexed i.before | .each => runIndexed i.each | .after => runIndexed i.after) call

end Rulec
