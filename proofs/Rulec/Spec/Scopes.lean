import Rulec.Spec.Run
import Rulec.Spec.Static

/-! What is known of each name at each stage of a rule, and when the whole rule is well typed. -/

namespace Rulec

/-! ### Reductions and spreads. `outer` is the scope before the pass, and `inner` that of an element. -/

/-- It is always a number. -/
def Static.isAmount (s : Static) : Bool := s.type.kind.numeric && !s.type.optional

def Tally.static (t : Tally) (inner : Scope) : Static :=
  { type := t.type, extent := ⟨t.low, t.high, if t.counted.isSome then 1 else (inner.get t.column).extent.scale⟩ }

def Tally.wellTyped (t : Tally) (inner : Scope) : Bool :=
  (t.counted.isSome || t.type.tax = (inner.get t.column).type.tax)
    && (inner t.column).any fun (column : Static) => match t.counted with
    | some v => t.type.kind = .number && v ∈ column.type.values && 0 ≤ t.low
    | none => column.type.fills t.type && column.type.kind.numeric && !column.type.optional

/-- The expressions that can give its value, each with its scope. -/
def Extreme.answers (x : Extreme) (outer inner : Scope) : List (Expr × Scope) :=
  [(.name x.column, inner), (x.empty, outer)]

def Extreme.static (x : Extreme) (outer inner : Scope) : Static :=
  { type := x.type, extent := (inner.get x.column).extent.hull (x.empty.extent outer) }

def Extreme.wellTyped (x : Extreme) (outer inner : Scope) : Bool :=
  x.type.kind.ordered && !x.type.optional
    && (x.answers outer inner).all (fun (e, scope) => e.wellTyped scope && (e.type scope).fills x.type)
    && x.filter.all fun name => (inner name).any (·.type.kind = .bool)

def Fold.stored (f : Fold) : List Expr :=
  f.arms.filterMap fun | (_, .take _ e) | (_, .keepMax e _) => some e | _ => none

def Fold.stopped (f : Fold) : List Expr := f.arms.filterMap fun | (_, .stopWith e) => some e | _ => none

def Fold.keys (f : Fold) : List Expr := f.arms.filterMap fun | (_, .keepMax _ key) => some key | _ => none

/-- What is known of the accumulator, which `exhausted` reads as `held`. -/
def Fold.accumulator (f : Fold) (outer inner : Scope) : Static :=
  { type := f.type, extent := .hullOf (f.empty.extent outer :: f.stored.map (·.extent inner)) }

/-- The scope of `exhausted`. -/
def Fold.closing (f : Fold) (outer inner : Scope) : Scope := outer.add [("held", f.accumulator outer inner)]

/-- The scope of `exhausted` for each value that `held` can be, whose tax flag it keeps. -/
def Fold.closings (f : Fold) (outer inner : Scope) : List Scope :=
  (f.empty.type outer :: f.stored.map (·.type inner)).map fun operand =>
    outer.add [("held", { type := { f.type with tax := f.type.tax.or operand.tax } })]

/-- The expressions that can give the answer, each with its scope. -/
def Fold.answers (f : Fold) (outer inner : Scope) : List (Expr × Scope) :=
  (f.empty, outer) :: (f.exhausted, f.closing outer inner) :: f.stopped.map (·, inner)

def Fold.static (f : Fold) (outer inner : Scope) : Static :=
  { type := f.type, extent := .hullOf ((f.answers outer inner).map fun (e, scope) => e.extent scope) }

def Fold.wellTyped (f : Fold) (outer inner : Scope) : Bool :=
  (inner f.column).any (·.type.kind matches .enum ..)
    && (f.closings outer inner).all f.exhausted.wellTyped
    && (f.answers outer inner ++ f.stored.map (·, inner)).all
      (fun (e, scope) => e.wellTyped scope && (e.type scope).defines f.type)
    && f.keys.all fun a => a.wellTyped inner && f.keys.all fun b => (Expr.compare .lt a b).operandsAgree inner

def Reduction.static (outer inner : Scope) : Reduction → Static
  | .tally t => t.static inner
  | .extreme x => x.static outer inner
  | .fold f => f.static outer inner

def Reduction.wellTyped (outer inner : Scope) : Reduction → Bool
  | .tally t => t.wellTyped inner
  | .extreme x => x.wellTyped outer inner
  | .fold f => f.wellTyped outer inner

def Spread.static (s : Spread) (outer : Scope) : Static :=
  { type := s.type, extent := ⟨0, (outer.get s.total).extent.high, 1⟩ }

/-- The total is a whole amount, and neither it nor a weight can be negative. -/
def Spread.wellTyped (s : Spread) (outer inner : Scope) : Bool :=
  (outer s.total).any (·.type.fills s.type) && (outer.get s.total).extent.scale = 1
    && [outer s.total, inner s.weight].all (·.any fun operand => operand.isAmount && 0 ≤ operand.extent.low)

/-! ### Stages -/

/-- The scope that the steps of a pass leave. -/
def Scope.after (outer scope : Scope) : List Step → Scope
  | [] => scope
  | .item item :: rest => after outer (scope.add (item.statics scope)) rest
  | .spread s :: rest => after outer (scope.add [(s.name, s.static outer)]) rest

/-- Each item among the steps, with the scope that it is read in. -/
def Scope.along (outer scope : Scope) : List Step → List (Item × Scope)
  | [] => []
  | .item item :: rest => (item, scope) :: along outer (scope.add (item.statics scope)) rest
  | .spread s :: rest => along outer (scope.add [(s.name, s.static outer)]) rest

/-- The scope of what runs once, and that of the elements of each list. -/
structure Scopes where
  outer : Scope
  lists : String → Scope

/-- The scope of an element before the steps of a pass. -/
def Pass.opening (p : Pass) (rule : Rule) (scopes : Scopes) : Scope :=
  overlay rule.perElement (scopes.lists p.over) scopes.outer

/-- The scope of an element after them. -/
def Pass.inner (p : Pass) (rule : Rule) (scopes : Scopes) : Scope :=
  Scope.after scopes.outer (p.opening rule scopes) p.steps

def Stage.after (rule : Rule) (scopes : Scopes) : Stage → Scopes
  | .once item => { scopes with outer := scopes.outer.add (item.statics scopes.outer) }
  | .pass p =>
    ⟨scopes.outer.add (p.reductions.map fun r => (r.name, r.static scopes.outer (p.inner rule scopes))),
      extend scopes.lists [(p.over, p.inner rule scopes)]⟩

def Stage.scopedItems (rule : Rule) (scopes : Scopes) : Stage → List (Item × Scope)
  | .once item => [(item, scopes.outer)]
  | .pass p => Scope.along scopes.outer (p.opening rule scopes) p.steps

structure Stage.WellTyped (stage : Stage) (rule : Rule) (scopes : Scopes) : Prop where
  items : ∀ s ∈ stage.scopedItems rule scopes, s.1.wellTyped s.2
  spreads : ∀ p, stage = .pass p → ∀ s ∈ p.spreads, s.wellTyped scopes.outer (p.opening rule scopes)
  reductions : ∀ p, stage = .pass p → ∀ r ∈ p.reductions, r.wellTyped scopes.outer (p.inner rule scopes)

/-- Each stage, with the scopes that it is read in. -/
def Scopes.along (scopes : Scopes) (rule : Rule) : List Stage → List (Stage × Scopes)
  | [] => []
  | stage :: rest => (stage, scopes) :: (stage.after rule scopes).along rule rest

/-! ### Rules -/

def Constraint.expr (c : Constraint) : Expr := .compare c.op (.name c.left) (.name c.right)

def Output.wellTyped (o : Output) (scope : Scope) : Bool :=
  (scope o.source).any (·.type.defines o.type) && match o.rounding with
    | some (_, grid) => o.type.kind.numeric && 0 < grid && o.type.step.all (isMultiple grid)
    | none => !o.type.kind.numeric

def ListOutput.wellTyped (o : ListOutput) (scope : Scope) : Bool :=
  o.items.all (fun x => (scope x).any fun item => item.type.agrees o.type && item.type.optional) && match o.grid with
    | some grid => o.type.kind.numeric && 0 < grid && o.type.step.all (isMultiple grid)
    | none => !o.type.kind.numeric

def Scope.declare (scope : Scope) (decls : List Decl) : Scope := scope.add (decls.map fun d => (d.name, d.static))

def Rule.inputScope (rule : Rule) : Scope := Scope.declare (fun _ => none) rule.inputs

def fieldScopes (lists : List (String × List Decl)) : String → Scope :=
  extend (fun _ _ => none) (lists.map fun (list, fields) => (list, Scope.declare (fun _ => none) fields))

def Rule.firstScopes (rule : Rule) : Scopes := ⟨rule.inputScope, fieldScopes rule.lists⟩

def Rule.finalScopes (rule : Rule) : Scopes := rule.stages.foldl (Stage.after rule) rule.firstScopes

def Rule.scopedStages (rule : Rule) : List (Stage × Scopes) := rule.firstScopes.along rule rule.stages

def Rule.scopedItems (rule : Rule) : List (Item × Scope) :=
  rule.scopedStages.flatMap fun (stage, scopes) => stage.scopedItems rule scopes

/-- Every name is bound before it is read, and units agree everywhere. -/
structure Rule.WellTyped (rule : Rule) : Prop where
  constraints : ∀ c ∈ rule.constraints, c.expr.wellTyped rule.inputScope
  stages : ∀ s ∈ rule.scopedStages, s.1.WellTyped rule s.2
  outputs : ∀ o ∈ rule.outputs, o.wellTyped rule.finalScopes.outer
  listOutputs : ∀ o ∈ rule.listOutputs, o.wellTyped rule.finalScopes.outer
  eachOutputs : ∀ o ∈ rule.eachOutputs, o.2.wellTyped (rule.finalScopes.lists o.1)

end Rulec
