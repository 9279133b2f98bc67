import Rulec.Lemmas.Static

/-! The type of a well-typed expression has the tax flag of each amount in it. -/

namespace Rulec

variable {scope : Scope} {e : Expr} {flag : String}

/-- It is the type of an amount with this flag. -/
def Ty.Flagged (t : Ty) (flag : String) : Prop := t.kind.quantity = true ∧ t.tax = some flag

theorem Kind.quantity_not_scalar {k : Kind} (h : k.quantity = true) : k.scalar = false ∧ k ≠ .number := by
  cases k <;> simp_all [quantity, scalar]

theorem Ty.flag_of_defines {a b : Ty} (defines : a.defines b = true) (h : a.Flagged flag) :
    b.tax = some flag ∨ b.tax = none := by
  have := Kind.quantity_not_scalar h.1
  simp only [Ty.defines, fills, agrees, Flagged] at defines h; grind

theorem Op.type_flagged {op : Op} {a b : Ty} (takes : op.takes a b = true) (h : a.Flagged flag ∨ b.Flagged flag) :
    (op.type a b).Flagged flag := by
  have := @Kind.quantity_not_scalar a.kind
  have := @Kind.quantity_not_scalar b.kind
  cases op <;> simp only [Op.takes, Op.type, Ty.agrees, Ty.Flagged] at takes h ⊢ <;> grind

theorem Ty.either_flagged {a b : Ty} (agrees : a.agrees b = true) (h : a.Flagged flag ∨ b.Flagged flag) :
    (Op.add.type a b).Flagged flag := by
  simp only [Op.type, Ty.agrees, Ty.Flagged] at agrees h ⊢; grind

namespace Expr

theorem wellTyped_part {p : Expr} (typed : e.wellTyped scope = true) (mem : p ∈ e.parts := by simp [Expr.parts]) :
    p.wellTyped scope = true :=
  List.all_eq_true.mpr fun q inner => List.all_eq_true.mp typed q (parts_trans mem inner)

theorem Carries.type (carries : e.Carries scope flag) (typed : e.wellTyped scope = true) :
    (e.type scope).Flagged flag := by
  obtain ⟨x, mem, tax⟩ := carries
  induction e with
  | name y | allocate y => simp only [amounts, Expr.type, Ty.Flagged] at mem ⊢; grind
  | literal | compare | remap | remainder | root | rank => cases mem
  | round _ a _ _ _ ih | quotient _ a _ _ _ _ ih _ => exact ih (wellTyped_part typed) mem
  | convert a _ type ih =>
    rw [amounts] at mem
    split at mem
    · rename_i keeps; exact ⟨keeps.1, keeps.2.trans (ih (wellTyped_part typed) mem).2⟩
    · cases mem
  | branch _ a b _ iha ihb =>
    have agree := List.all_eq_true.mp typed _ (self_mem_parts _)
    exact Ty.either_flagged (Bool.and_eq_true_iff.mp agree).2
      ((List.mem_append.mp mem).imp (iha (wellTyped_part typed)) (ihb (wellTyped_part typed)))
  | orElse y fallback ih =>
    have agree := List.all_eq_true.mp typed _ (self_mem_parts _)
    refine Ty.either_flagged (Bool.and_eq_true_iff.mp agree).2
      ((List.mem_append.mp mem).imp (fun mem => ?_) (ih (wellTyped_part typed)))
    simp only [Ty.Flagged]; grind
  | divide a _ divisor ih =>
    simp only [amounts, Expr.type] at mem ⊢
    split at mem
    · rw [if_pos ‹_›]; exact ih (wellTyped_part typed) mem
    · cases mem
  | arith op a b iha ihb =>
    have agree := List.all_eq_true.mp typed _ (self_mem_parts _)
    exact Op.type_flagged (Bool.and_eq_true_iff.mp agree).2
      ((List.mem_append.mp mem).imp (iha (wellTyped_part typed)) (ihb (wellTyped_part typed)))

theorem same_flag {a b : Expr} {one other} (typed : e.wellTyped scope = true) (operands : e.meeting = [a, b])
    (left : a.Carries scope one) (right : b.Carries scope other) : one = other := by
  have agree := List.all_eq_true.mp typed _ (self_mem_parts _)
  cases e <;> cases operands
  all_goals have ⟨qa, ta⟩ := left.type (wellTyped_part typed)
  all_goals have ⟨qb, tb⟩ := right.type (wellTyped_part typed)
  case arith op =>
    have := Kind.quantity_not_scalar qa
    have := Kind.quantity_not_scalar qb
    cases op <;> simp only [operandsAgree, Op.takes, Ty.agrees] at agree <;> grind
  all_goals simp only [operandsAgree, Ty.agrees, Expr.type] at agree ta tb; grind

theorem name_typed {x} {test : Ty → Bool} (h : (scope x).any (test ·.type) = true) :
    (name x).wellTyped scope = true ∧ test ((name x).type scope) = true := by
  obtain ⟨s, found, passes⟩ := (Option.any_eq_true ..).mp h
  simp [wellTyped, parts, operandsAgree, type, Scope.get, found, passes]

end Expr

variable {declared : Ty} {declaration : Declaration}

/-- The expression is well typed, and may be given to its name. -/
def Declaration.Suits (d : Declaration) : Prop := d.1.wellTyped d.2.1 = true ∧ (d.1.type d.2.1).defines d.2.2 = true

theorem Declaration.suits_name {x} (fills : (scope x).any (·.type.fills declared) = true) :
    Declaration.Suits (.name x, scope, declared) :=
  (Expr.name_typed (test := (·.fills _)) fills).imp_right Ty.defines_of_fills

theorem Item.declaration_suits {item : Item} (typed : item.wellTyped scope = true)
    (mem : declaration ∈ item.declarations scope) : declaration.Suits := by
  cases item with
  | define d => cases List.mem_singleton.mp mem; exact Bool.and_eq_true_iff.mp typed
  | set s =>
    simp only [declarations, List.mem_flatMap] at mem
    obtain ⟨row, listed, column, output, mem⟩ := mem
    have suits := List.all_eq_true.mp (Bool.and_eq_true_iff.mp (List.all_eq_true.mp typed row listed)).2 _ output
    split at mem <;> rename_i cell
    · cases List.mem_singleton.mp mem
      simp only [cell, OutCell.suits] at suits
      exact Declaration.suits_name suits
    · cases mem

theorem Reduction.declaration_suits {r : Reduction} {outer inner} (typed : r.wellTyped outer inner = true)
    (mem : declaration ∈ r.declarations outer inner) : declaration.Suits := by
  cases r with
  | tally => cases mem
  | extreme x =>
    obtain ⟨entry, listed, rfl⟩ := List.mem_map.mp mem
    simp only [wellTyped, Extreme.wellTyped, Bool.and_eq_true, List.all_eq_true] at typed
    exact (typed.1.2 entry listed).imp_right Ty.defines_of_fills
  | fold f =>
    obtain ⟨entry, listed, rfl⟩ := List.mem_map.mp mem
    simp only [wellTyped, Fold.wellTyped, Bool.and_eq_true, List.all_eq_true] at typed
    exact typed.1.2 entry listed

namespace Rule.WellTyped

variable {rule : Rule} (typed : rule.WellTyped)
include typed

theorem pass {entry} (mem : entry ∈ rule.scopedPasses) : (Stage.pass entry.1).WellTyped rule entry.2 := by
  obtain ⟨⟨_ | _, _⟩, listed, ⟨⟩⟩ := List.mem_filterMap.mp mem
  exact typed.stages _ listed

theorem reduction {entry} (mem : entry ∈ rule.scopedReductions) : entry.1.wellTyped entry.2.1 entry.2.2 = true := by
  obtain ⟨_, pass, mem⟩ := List.mem_flatMap.mp mem
  obtain ⟨r, listed, rfl⟩ := List.mem_map.mp mem
  exact (typed.pass pass).reductions _ rfl r listed

theorem suits (mem : declaration ∈ rule.declarations) : declaration.Suits := by
  simp only [declarations, List.mem_append, List.mem_flatMap, List.mem_map] at mem
  rcases mem with ((((⟨_, listed, mem⟩ | ⟨_, listed, mem⟩) | ⟨_, listed, s, mem, rfl⟩) | ⟨o, listed, rfl⟩)
    | ⟨o, listed, rfl⟩) | ⟨o, listed, x, item, rfl⟩
  · obtain ⟨_, stage, listed⟩ := List.mem_flatMap.mp listed
    exact Item.declaration_suits ((typed.stages _ stage).items _ listed) mem
  · exact Reduction.declaration_suits (typed.reduction listed) mem
  · exact Declaration.suits_name
      (Bool.and_eq_true_iff.mp (Bool.and_eq_true_iff.mp ((typed.pass listed).spreads _ rfl s mem)).1).1
  · exact Expr.name_typed (test := (·.defines _)) (Bool.and_eq_true_iff.mp (typed.outputs o listed)).1
  · exact Expr.name_typed (test := (·.defines _)) (Bool.and_eq_true_iff.mp (typed.eachOutputs o listed)).1
  · have suits := List.all_eq_true.mp (Bool.and_eq_true_iff.mp (typed.listOutputs o listed)).1 x item
    refine (Expr.name_typed (test := fun type => type.agrees o.type && type.optional) suits).imp_right fun suits => ?_
    exact Ty.defines_of_fills (Bool.and_eq_true_iff.mpr ⟨(Bool.and_eq_true_iff.mp suits).1, Bool.or_true _⟩)

theorem expression (mem : (e, scope) ∈ rule.expressions) : e.wellTyped scope = true := by
  simp only [expressions, List.mem_append] at mem
  rcases mem with (mem | mem) | mem
  · obtain ⟨⟨_, _, _⟩, listed, ⟨⟩⟩ := List.mem_map.mp mem; exact (typed.suits listed).1
  · obtain ⟨k, listed, ⟨⟩⟩ := List.mem_map.mp mem; exact typed.constraints k listed
  obtain ⟨⟨r, outer, inner⟩, listed, mem⟩ := List.mem_flatMap.mp mem
  have fold := typed.reduction listed
  cases r <;> simp only [List.mem_append, List.mem_flatMap, List.mem_map, List.not_mem_nil] at mem
  simp only [Reduction.wellTyped, Fold.wellTyped, Bool.and_eq_true, List.all_eq_true] at fold
  rcases mem with ⟨_, listed, ⟨⟩⟩ | ⟨a, left, b, right, ⟨⟩⟩
  · exact fold.1.1.2 _ listed
  · simp only [Expr.wellTyped, Expr.parts, List.all_cons, List.all_append, Bool.and_eq_true]
    exact ⟨(fold.2 a left).2 b right, (fold.2 a left).1, (fold.2 b right).1⟩

theorem sum {t : Tally} {outer inner} (mem : (.tally t, outer, inner) ∈ rule.scopedReductions)
    (sum : t.counted = none) :
    t.type.tax = (inner.get t.column).type.tax := by
  simpa [sum] using (Bool.and_eq_true_iff.mp (typed.reduction mem)).1

end Rule.WellTyped

end Rulec
