import Rulec.Check.Expr
import Rulec.Lemmas.Basic
import Rulec.Lemmas.Division

/-! A well-typed expression has a value of its type, in its interval and on its scale. -/

namespace Rulec

/-! ### Extents -/

namespace Extent

variable {a b : Extent} {p q : Rat}

theorem Holds.scaled (h : a.Holds q) : Scaled q a.scale := h.2.2

theorem Holds.hull_left (h : a.Holds q) (b : Extent) : (a.hull b).Holds q :=
  ⟨by have := h.1; simp only [hull]; grind, by have := h.2.1; simp only [hull]; grind, h.scaled.left _⟩

theorem Holds.hull_right (h : b.Holds q) (a : Extent) : (a.hull b).Holds q :=
  ⟨by have := h.1; simp only [hull]; grind, by have := h.2.1; simp only [hull]; grind, h.scaled.right _⟩

theorem Holds.hullOf (h : a.Holds q) {all} (mem : a ∈ all) : (hullOf all).Holds q := by
  have fold (rest : List Extent) (start : Extent) : start.Holds q ∨ a ∈ rest → (rest.foldl hull start).Holds q := by
    induction rest generalizing start with
    | nil => simp
    | cons b rest ih =>
      rintro (holds | (_ | ⟨_, mem⟩))
      · exact ih _ (.inl (holds.hull_left _))
      · exact ih _ (.inl (h.hull_right _))
      · exact ih _ (.inr mem)
  cases mem with
  | head => exact fold _ _ (.inl h)
  | tail _ mem => exact fold _ _ (.inr mem)

theorem Holds.fits (h : a.Holds q) (fits : a.fits = true) : FitsInt64 q a.scale := by
  obtain ⟨low, high, n, whole⟩ := h
  simp only [Extent.fits, Bool.and_eq_true, decide_eq_true_eq] at fits
  exact ⟨n, whole, whole ▸ Rat.le_trans fits.1 (Rat.mul_le_mul_of_nonneg_right low Rat.natCast_nonneg),
    whole ▸ Rat.le_trans (Rat.mul_le_mul_of_nonneg_right high Rat.natCast_nonneg) fits.2⟩

theorem le_min {x y z : Rat} : min x y ≤ z ↔ x ≤ z ∨ y ≤ z := by grind

theorem le_max {x y z : Rat} : z ≤ max x y ↔ z ≤ x ∨ z ≤ y := by grind

theorem Holds.apply (ha : a.Holds p) (hb : b.Holds q) (op : Op) : (op.extent a b).Holds (op.apply p q) := by
  have sa := ha.scaled.left b.scale
  have sb := hb.scaled.right a.scale
  have product := ha.scaled.mul hb.scaled
  obtain ⟨la, ua, -⟩ := ha
  obtain ⟨lb, ub, -⟩ := hb
  cases op <;> simp only [Op.extent, Op.apply, Holds]
  · exact ⟨by grind, by grind, sa.add sb⟩
  · exact ⟨by grind, by grind, sa.sub sb⟩
  · have middle := mul_between q la ua
    have low := mul_between a.low lb ub
    have high := mul_between a.high lb ub
    simp only [Rat.mul_comm _ a.low, Rat.mul_comm _ a.high] at low high
    refine ⟨le_min.mpr ((le_min.mp middle.1).imp (Rat.le_trans low.1) (Rat.le_trans high.1)), ?_, product⟩
    exact le_max.mpr ((le_max.mp middle.2).imp (Rat.le_trans · low.2) (Rat.le_trans · high.2))
  · exact ⟨by grind, by grind, by rw [Rat.min_def]; split <;> assumption⟩
  · exact ⟨by grind, by grind, by rw [Rat.max_def]; split <;> assumption⟩

theorem Holds.round (h : a.Holds q) (mode : Mode) {grid scale} (pos : 0 < grid) (scaled : Scaled grid scale) :
    (a.rounded grid scale).Holds (mode.round q grid) :=
  have between := mode.whole_between (div_le_div pos h.1) (div_le_div pos h.2.1)
  ⟨Rat.mul_le_mul_of_nonneg_right (Rat.intCast_le_intCast.mpr between.1) (Rat.le_of_lt pos),
    Rat.mul_le_mul_of_nonneg_right (Rat.intCast_le_intCast.mpr between.2) (Rat.le_of_lt pos), scaled.multiple ⟨_, rfl⟩⟩

theorem holds_point {scale} (h : Scaled q scale) : Holds ⟨q, q, scale⟩ q := ⟨Rat.le_refl, Rat.le_refl, h⟩

theorem Holds.finer (h : a.Holds q) (k : Nat) : Holds { a with scale := a.scale * k } q :=
  ⟨h.1, h.2.1, h.scaled.of_dvd (Nat.dvd_mul_right ..)⟩

theorem Holds.converted (h : a.Holds q) (proper : 0 < a.scale) {factor} (pos : 0 < factor) :
    (a.converted factor).Holds (q * factor) :=
  ⟨Rat.mul_le_mul_of_nonneg_right h.1 (Rat.le_of_lt pos), Rat.mul_le_mul_of_nonneg_right h.2.1 (Rat.le_of_lt pos),
    h.scaled.converted proper factor⟩

theorem Holds.divided (ha : a.Holds p) (hb : b.Holds q) (proper : 0 < b.scale) :
    (a.divided b).Holds (quotient p q) := by
  rw [Extent.divided, quotient]
  by_cases pos : 0 < q
  · have unit := Rat.inv_pos.mpr (Rat.natCast_pos.mpr proper)
    have above := hb.scaled.inv_le pos proper
    obtain ⟨low, high, -⟩ := hb
    generalize (b.scale : Rat)⁻¹ = step at unit above
    have inverse : Holds ⟨(max b.high (max b.low step))⁻¹, (max b.low step)⁻¹, 0⟩ q⁻¹ :=
      ⟨inv_le_inv pos (by grind), inv_le_inv (by grind) (by grind), 0, Rat.mul_zero _⟩
    have product := ha.apply inverse .mul
    rw [if_pos pos]
    split
    · exact product.hull_left _
    · exact product
  · rw [if_neg pos, if_pos (Rat.le_trans hb.1 (Rat.not_lt.mp pos))]
    exact (holds_point (.den 0)).hull_right _

theorem Holds.whole (h : a.Holds q) (one : a.scale = 1) : ∃ n : Int, q = n :=
  h.scaled.imp fun _ is => by rw [← is, one]; exact (Rat.mul_one q).symm

theorem holds_int {low high n : Int} (above : low ≤ n) (below : n ≤ high) : Holds ⟨low, high, 1⟩ n :=
  ⟨Rat.intCast_le_intCast.mpr above, Rat.intCast_le_intCast.mpr below, n, Rat.mul_one _⟩

end Extent

/-! ### Types -/

theorem Kind.ordered_of_scalar {k : Kind} (h : k.scalar = true) : k.ordered = true := by
  cases k <;> simp_all [scalar, ordered]

theorem Kind.ordered_of_quantity {k : Kind} (h : k.quantity = true) : k.ordered = true := by
  cases k <;> simp_all [quantity, ordered]

theorem Kind.ordered_of_numeric {k : Kind} (h : k.numeric = true) : k.ordered = true := (Bool.and_eq_true_iff.mp h).1

namespace Ty

variable {a b : Ty} {v : Value}

theorem kind_of_agrees (h : a.agrees b = true) : a.kind = b.kind := of_decide_eq_true (Bool.and_eq_true_iff.mp h).1

theorem kind_of_fills (h : a.fills b = true) : a.kind = b.kind := kind_of_agrees (Bool.and_eq_true_iff.mp h).1

theorem defines_of_fills (h : a.fills b = true) : a.defines b = true := by simp [defines, h]

theorem kind_of_defines (h : a.defines b = true) :
    a.kind = b.kind ∨ (a.kind.ordered = true ∧ b.kind.ordered = true) := by
  simp only [defines, Bool.or_eq_true, Bool.and_eq_true] at h
  exact h.imp kind_of_fills fun h => ⟨Kind.ordered_of_scalar h.1.1, Kind.ordered_of_scalar h.1.2⟩

theorem admits_of_defines (h : a.defines b = true) (admits : a.admits v = true) : b.admits v = true := by
  have optional : a.optional = true → b.optional = true := by simp only [defines, fills] at h; grind
  rcases kind_of_defines h with same | ⟨ordered, _⟩
  · cases v <;> simp_all [Ty.admits]
  · cases v <;> simp_all [Ty.admits]
    all_goals cases kind : a.kind <;> simp_all [Kind.ordered]

theorem not_absent (admits : a.admits v = true) (present : a.optional = false) : v ≠ .absent := by
  rintro rfl; simp_all [Ty.admits]

theorem admits_of_kind (admits : a.admits v = true) (present : v ≠ .absent) (same : b.kind = a.kind) :
    b.admits v = true := by
  cases v <;> simp_all [Ty.admits]

theorem eq_num (admits : a.admits v = true) (ordered : a.kind.ordered = true) (present : v ≠ .absent) :
    v = .num v.number := by
  cases v <;> cases kind : a.kind <;> simp_all [Ty.admits, Kind.ordered, Value.number]

theorem eq_bool (admits : a.admits v = true) (bool : a.kind = .bool) (present : a.optional = false) :
    ∃ truth, v = .bool truth := by
  cases v <;> simp_all [Ty.admits, Kind.ordered]

theorem number_zero (admits : a.admits v = true) (unordered : a.kind.ordered = false) : v.number = 0 := by
  cases v <;> simp_all [Ty.admits, Value.number]

theorem mem_values (admits : a.admits v = true) {name values} (kind : a.kind = .enum name values) : v ∈ a.values := by
  cases v <;> simp_all [Ty.admits, Ty.values, Kind.ordered]

theorem mem_enum (admits : a.admits v = true) {name values} (kind : a.kind = .enum name values)
    (present : a.optional = false) : v ∈ values.map .text := by
  simpa only [Ty.values, kind, present, Bool.false_eq_true, if_false, List.nil_append] using mem_values admits kind

theorem of_roundsTo {grid scale} (h : a.roundsTo grid b scale = true) :
    a.optional = false ∧ a.kind.ordered = true ∧ 0 < grid ∧ Scaled grid scale := by
  simp only [roundsTo, Bool.and_eq_true, Bool.not_eq_true', decide_eq_true_eq, and_assoc] at h
  obtain ⟨present, numeric, pos, -, scaled, -⟩ := h
  exact ⟨present, Kind.ordered_of_numeric numeric, pos, .of_test scaled⟩

end Ty

theorem Op.takes_ordered {op : Op} {a b : Ty} (h : op.takes a b = true) :
    a.kind.ordered = true ∧ b.kind.ordered = true := by
  have := @Kind.ordered_of_scalar
  have := @Kind.ordered_of_quantity
  have := @Kind.ordered_of_numeric
  have := @Ty.kind_of_agrees a b
  cases op <;> simp only [takes] at h <;> grind

theorem Op.type_cases (op : Op) (a b : Ty) : op.type a b = a ∨ op.type a b = b := by
  cases op <;> simp only [type] <;> grind

theorem Op.kind_type (op : Op) {a b : Ty} (same : a.kind = b.kind) : (op.type a b).kind = a.kind := by
  rcases op.type_cases a b with is | is <;> simp [is, same]

theorem Static.Holds.number {s : Static} {v} (h : s.Holds v) (ordered : s.type.kind.ordered = true)
    (present : s.type.optional = false) : s.extent.Holds v.number :=
  h.2 _ (Ty.eq_num h.1 ordered (Ty.not_absent h.1 present))

theorem Static.holds_num {s : Static} {q} (ordered : s.type.kind.ordered = true) (h : s.extent.Holds q) :
    s.Holds (.num q) :=
  ⟨ordered, fun _ e => by cases e; exact h⟩

theorem Static.Holds.stores {s : Static} {v} (h : s.Holds v) (fits : s.extent.fits = true) : s.Stores v :=
  ⟨h, fun q e => (h.2 q e).fits fits⟩

variable {scope : Scope} {env : Env} {e : Expr}

theorem Scope.Holds.get (h : scope.Holds env) {x} (bound : (scope x).isSome = true) :
    (scope.get x).Holds (env x) ∧ (scope.get x).possible (env x) = true := by
  obtain ⟨s, found⟩ := Option.isSome_iff_exists.mp bound
  simpa [Scope.get, found] using h x s found

/-! ### Expressions -/

namespace Expr

@[simp] theorem self_mem_parts (e : Expr) : e ∈ e.parts := by unfold parts; exact .head _

theorem parts_trans {p q : Expr} (outer : p ∈ e.parts) (inner : q ∈ p.parts) : q ∈ e.parts := by
  induction e <;> simp only [parts, List.mem_cons, List.mem_append, List.not_mem_nil, or_false] at outer ⊢
  all_goals rcases outer with rfl | outer
  all_goals try simpa [parts] using inner
  all_goals grind [parts]

/-- The expression is well typed, and each `allocate` in it gets arguments that it can take. -/
def Valid (e : Expr) (scope : Scope) (env : Env) : Prop :=
  ∀ p ∈ e.parts, p.operandsAgree scope = true
    ∧ ∀ t c s, p = .allocate t c s → CanAllocate (env t).number (env c).number (env s).number

/-- Each `allocate` in the expression gets arguments that it can take. -/
def Allocates (e : Expr) (env : Env) : Prop :=
  ∀ t c s, (t, c, s) ∈ e.allocations → CanAllocate (env t).number (env c).number (env s).number

theorem valid_of (typed : e.wellTyped scope = true) (shares : e.Allocates env) : e.Valid scope env :=
  fun p mem => ⟨List.all_eq_true.mp typed p mem, fun t c s is =>
    shares t c s (List.mem_filterMap.mpr ⟨p, mem, by rw [is]⟩)⟩

theorem Valid.part (h : e.Valid scope env) (p : Expr) (mem : p ∈ e.parts := by simp [Expr.parts]) : p.Valid scope env :=
  fun q inner => h q (parts_trans mem inner)

theorem Valid.agree (h : e.Valid scope env) : e.operandsAgree scope = true := (h e e.self_mem_parts).1

/-- Turns `h : e.operandsAgree scope = true` into a flat conjunction. -/
macro "conditions " h:ident : tactic =>
  `(tactic| simp only [operandsAgree, Bool.and_eq_true, Bool.not_eq_true', decide_eq_true_eq, and_assoc] at $h:ident)

theorem of_rank {a : Expr} {values} (agree : (rank a values).operandsAgree scope = true) :
    (a.type scope).optional = false ∧ ∃ name, (a.type scope).kind = .enum name values := by
  conditions agree
  split at agree
  · cases of_decide_eq_true agree.2; exact ⟨agree.1, _, ‹_›⟩
  · cases agree.2

theorem Valid.holds (valid : e.Valid scope env) (h : scope.Holds env) : (e.static scope).Holds (e.eval env) := by
  induction e with
  | name x => exact (h.get valid.agree).1
  | literal v type scale =>
    have agree := valid.agree
    simp only [operandsAgree, Bool.and_eq_true] at agree
    exact ⟨agree.1.1, fun q is => by cases is; exact Extent.holds_point (.of_test agree.2)⟩
  | arith op a b iha ihb =>
    have agree := valid.agree
    simp only [operandsAgree, Bool.and_eq_true, Bool.not_eq_true'] at agree
    have ⟨oa, ob⟩ := Op.takes_ordered agree.2
    refine Static.holds_num ?_
      (((iha (valid.part a)).number oa agree.1.1).apply ((ihb (valid.part b)).number ob agree.1.2) op)
    rcases op.type_cases (a.type scope) (b.type scope) with is | is <;> simpa only [static, type, is]
  | divide a c divisor ih =>
    have agree := valid.agree
    simp only [operandsAgree, Bool.and_eq_true, Bool.not_eq_true', Bool.or_eq_true, decide_eq_true_eq] at agree
    have ordered := agree.1.2.elim Kind.ordered_of_quantity Kind.ordered_of_scalar
    obtain ⟨low, high, n, whole⟩ := (ih (valid.part a)).number ordered agree.1.1.1
    have pos : (0 : Rat) < c := Rat.natCast_pos.mpr agree.1.1.2
    refine Static.holds_num ?_ ⟨div_le_div pos low, div_le_div pos high, n, ?_⟩
    · simp only [static, type]; split <;> first | exact ordered | rfl
    · simp only [static, extent, Rat.natCast_mul] at whole ⊢; grind
  | compare op a b => cases op <;> exact ⟨rfl, by rintro _ ⟨⟩⟩
  | round mode a grid _ scale ih =>
    have agree := valid.agree
    obtain ⟨present, ordered, pos, scaled⟩ := Ty.of_roundsTo agree
    exact Static.holds_num ordered (((ih (valid.part a)).number ordered present).round mode pos scaled)
  | allocate t c s =>
    have agree := valid.agree
    simp only [operandsAgree, Bool.and_eq_true, Bool.not_eq_true', List.all_cons] at agree
    have ordered := Kind.ordered_of_numeric agree.1.1.2
    have total := (h.get (valid.part (.name t)).agree).1.number ordered agree.1.1.1
    have bounds := ((valid _ (self_mem_parts _)).2 t c s rfl).bounds
    exact Static.holds_num ordered
      ⟨bounds.1, Extent.le_max.mpr (.inl (Rat.le_trans bounds.2 total.2.1)), _, Rat.mul_one _⟩
  | remap x pairs image =>
    have agree := valid.agree
    simp only [operandsAgree, Bool.and_eq_true, Bool.not_eq_true', List.all_eq_true] at agree
    obtain ⟨⟨enum, unordered⟩, total⟩ := agree
    split at enum
    · rename_i kind
      have admits := total _ (Ty.mem_values (h.get (valid.part (.name x)).agree).1.1 kind)
      exact ⟨admits, fun q is => by rw [eval] at is; simp [is, Ty.admits, unordered] at admits⟩
    · cases enum
  | branch test a b _ iha ihb =>
    have agree := valid.agree
    conditions agree
    obtain ⟨-, -, hasA, hasB, agrees⟩ := agree
    have same := Ty.kind_of_agrees agrees
    have ⟨ta, ea⟩ := iha (valid.part a)
    have ⟨tb, eb⟩ := ihb (valid.part b)
    rw [eval]; split
    · exact ⟨Ty.admits_of_kind ta (Ty.not_absent ta hasA) (Op.kind_type _ same), fun q is => (ea q is).hull_left _⟩
    · exact ⟨Ty.admits_of_kind tb (Ty.not_absent tb hasB) ((Op.kind_type _ same).trans same),
        fun q is => (eb q is).hull_right _⟩
  | convert a factor type ih =>
    have agree := valid.agree
    conditions agree
    obtain ⟨present, ordered, proper, pos, result, -⟩ := agree
    exact Static.holds_num result (((ih (valid.part a)).number ordered present).converted proper pos)
  | quotient mode a b grid _ scale iha ihb =>
    have agree := valid.agree
    conditions agree
    obtain ⟨rounds, hasB, scalar, proper⟩ := agree
    obtain ⟨hasA, ordered, pos, scaled⟩ := Ty.of_roundsTo rounds
    have divisor := (ihb (valid.part b)).number (Kind.ordered_of_scalar scalar) hasB
    exact Static.holds_num ordered
      ((((iha (valid.part a)).number ordered hasA).divided divisor proper).round mode pos scaled)
  | remainder a modulus ih =>
    have agree := valid.agree
    conditions agree
    obtain ⟨present, number, one, pos⟩ := agree
    obtain ⟨n, whole⟩ := ((ih (valid.part a)).number (congrArg Kind.ordered number) present).whole one
    rw [eval, whole, remainder_int n pos]
    exact Static.holds_num rfl (Extent.holds_int (low := 0) (Int.emod_nonneg _ (by omega))
      (Int.le_sub_one_of_lt (Int.emod_lt_of_pos _ (by omega))))
  | root a ih =>
    have agree := valid.agree
    conditions agree
    obtain ⟨low, high, -⟩ := (ih (valid.part a)).number (Kind.ordered_of_scalar agree.2) agree.1
    exact Static.holds_num rfl (Extent.holds_int (floorRoot_mono low) (floorRoot_mono high))
  | orElse x fallback ih =>
    have agree := valid.agree
    conditions agree
    have same := Ty.kind_of_agrees agree.2.2
    have kind : ((orElse x fallback).type scope).kind = (scope.get x).type.kind := Op.kind_type _ same
    have ⟨tx, ex⟩ := (h.get (valid.part (.name x)).agree).1
    have ⟨tf, ef⟩ := ih (valid.part fallback)
    rw [eval]; split
    · exact ⟨Ty.admits_of_kind tf (Ty.not_absent tf agree.2.1) (kind.trans same), fun q is => (ef q is).hull_right _⟩
    · exact ⟨Ty.admits_of_kind tx ‹_› kind, fun q is => (ex q is).hull_left _⟩
  | rank a values ih =>
    obtain ⟨present, _, kind⟩ := of_rank valid.agree
    have inside := List.idxOf_lt_length_of_mem (Ty.mem_enum (ih (valid.part a)).1 kind present)
    rw [List.length_map] at inside
    exact Static.holds_num rfl (Extent.holds_int (low := 0) (n := (_ : Nat)) (by omega) (by omega))

theorem fitTogether {a b : Extent} {v w : Value} (ha : ∀ q, v = .num q → a.Holds q) (hb : ∀ q, w = .num q → b.Holds q)
    (fits : (a.hull b).fits = true) : FitTogether v w a.scale b.scale :=
  fun q is => Extent.Holds.fits (is.elim (fun is => (ha q is).hull_left b) fun is => (hb q is).hull_right a) fits

theorem Valid.operandsFit (valid : e.Valid scope env) (h : scope.Holds env)
    (fits : ∀ n ∈ e.needs scope, n.fits = true) :
    e.OperandsFit scope env := by
  have agree := valid.agree
  cases e with
  | arith op a b =>
    cases op
    case mul => trivial
    all_goals exact fitTogether ((valid.part a).holds h).2 ((valid.part b).holds h).2 (fits _ (.tail _ (.head _)))
  | compare op a b =>
    exact fitTogether ((valid.part a).holds h).2 ((valid.part b).holds h).2 (fits _ (.tail _ (.head _)))
  | round mode a grid _ scale =>
    exact fitTogether (b := ⟨grid, grid, scale⟩) ((valid.part a).holds h).2
      (fun q is => by cases is; exact Extent.holds_point (Ty.of_roundsTo agree).2.2.2) (fits _ (.tail _ (.head _)))
  | allocate t c s =>
    simp only [operandsAgree, Bool.and_eq_true, Bool.not_eq_true', List.all_cons] at agree
    have total := (h.get (valid.part (.name t)).agree).1.number (Kind.ordered_of_numeric agree.1.1.2) agree.1.1.1
    have part := (h.get (valid.part (.name c)).agree).1.number (Kind.ordered_of_numeric agree.1.2.1.2) agree.1.2.1.1
    have part := part.hull_left { (scope.get c).extent with scale := (scope.get s).extent.scale }
    exact ⟨(valid _ (self_mem_parts _)).2 t c s rfl,
      .of_product ((total.apply part .mul).fits (fits _ (.tail _ (.head _))))⟩
  | quotient mode a b grid =>
    conditions agree
    obtain ⟨rounds, hasB, scalar, -⟩ := agree
    obtain ⟨hasA, ordered, -⟩ := Ty.of_roundsTo rounds
    have one (scale : Nat) : Extent.Holds ⟨1, 1, scale⟩ 1 := Extent.holds_point ⟨scale, Rat.one_mul _⟩
    simp only [needs, List.forall_mem_cons] at fits
    obtain ⟨-, dividend, divisor, above, below, -⟩ := fits
    exact ⟨((((valid.part a).holds h).number ordered hasA).finer _).fits dividend,
      ((((valid.part b).holds h).number (Kind.ordered_of_scalar scalar) hasB).finer _).fits divisor,
      (one _).fits above, (one _).fits below⟩
  | _ => trivial

theorem Valid.safe (valid : e.Valid scope env) (h : scope.Holds env) (fits : e.fits scope = true) :
    e.Safe scope env := by
  intro p mem
  have fits := List.all_eq_true.mp (List.all_eq_true.mp fits p mem)
  exact ⟨((valid.part p mem).holds h).stores (fits _ (.head _)), (valid.part p mem).operandsFit h fits⟩

end Expr

end Rulec
