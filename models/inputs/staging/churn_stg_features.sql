{{ churn_stage('features') }}
