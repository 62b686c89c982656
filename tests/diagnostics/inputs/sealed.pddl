(define (domain sealed)
  (:predicates (lit) (open))
  (:action light :effect (lit)))
