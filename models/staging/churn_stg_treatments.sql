{{ churn_stage('treatments') }}
